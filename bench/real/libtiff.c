#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <tiffio.h>

enum {
  SIDE = 256
};

typedef struct input {
  const uint8_t *data;
  toff_t size;
  toff_t at;
} input;

static tmsize_t take(thandle_t handle, void *out, tmsize_t wanted) {
  input *from = handle;
  toff_t left = from->at < from->size ? from->size - from->at : 0;
  toff_t size = (toff_t)wanted < left ? (toff_t)wanted : left;
  if (size > 0) {
    memcpy(out, from->data + from->at, size);
  }
  from->at += size;
  return (tmsize_t)size;
}

static toff_t seek(thandle_t handle, toff_t offset, int whence) {
  input *from = handle;
  return from->at = offset + (whence == SEEK_SET ? 0 : whence == SEEK_CUR ? from->at : from->size);
}

static int finish(thandle_t handle) {
  (void)handle;
  return 0;
}

static toff_t measure(thandle_t handle) {
  return ((input *)handle)->size;
}

static void draw(TIFF *file) {
  static uint32_t pixels[SIDE * SIDE];
  uint32_t width = 0;
  uint32_t height = 0;
  TIFFGetField(file, TIFFTAG_IMAGEWIDTH, &width);
  TIFFGetField(file, TIFFTAG_IMAGELENGTH, &height);
  if (width <= SIDE && height <= SIDE &&
      (TIFFIsTiled(file) ? TIFFTileSize64(file) : TIFFStripSize64(file)) <= sizeof pixels) {
    TIFFReadRGBAImage(file, width, height, pixels, 1);
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  input from = {data, size, 0};
  TIFFSetErrorHandler(NULL);
  TIFFSetWarningHandler(NULL);
  TIFF *file = TIFFClientOpen("", "rm", &from, take, take, seek, finish, measure, NULL, NULL);
  for (int pages = 0; file != NULL && pages < 4 && (pages == 0 || TIFFReadDirectory(file) != 0);
       pages++) {
    draw(file);
  }
  if (file != NULL) {
    TIFFClose(file);
  }
  return 0;
}
