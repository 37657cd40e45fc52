#include <png.h>
#include <stdint.h>
#include <string.h>

typedef struct input {
  const uint8_t *data;
  size_t size;
} input;

static void take(png_structp png, png_bytep out, size_t size) {
  input *from = png_get_io_ptr(png);
  if (size > from->size) {
    png_error(png, "the input ends");
  }
  memcpy(out, from->data, size);
  from->data += size;
  from->size -= size;
}

static void give_up(png_structp png, png_const_charp message) {
  (void)message;
  png_longjmp(png, 1);
}

static void ignore(png_structp png, png_const_charp message) {
  (void)png;
  (void)message;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  input from = {data, size};
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, give_up, ignore);
  png_infop info = png_create_info_struct(png);
  if (setjmp(png_jmpbuf(png)) == 0) {
    png_set_read_fn(png, &from, take);
    png_set_user_limits(png, 512, 512);
    png_set_alpha_mode(png, PNG_ALPHA_PNG, PNG_DEFAULT_sRGB);
    png_read_png(png, info, PNG_TRANSFORM_EXPAND | PNG_TRANSFORM_SCALE_16 | PNG_TRANSFORM_SHIFT,
                 NULL);
  }
  png_destroy_read_struct(&png, &info, NULL);
  return 0;
}
