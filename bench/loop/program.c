/* Makes a program of a harness. It does so little that starting it is all that is measured. */
#include <stdint.h>
#include <stdio.h>

int library_input(const uint8_t *data, size_t size);

int main(int argc, char **argv) {
  static uint8_t data[4096];
  FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
  if (file == NULL) {
    return 2;
  }
  size_t size = fread(data, 1, sizeof data, file);
  fclose(file);
  return library_input(data, size);
}
