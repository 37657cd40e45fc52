#include <ft2build.h>
#include <stdint.h>
#include FT_FREETYPE_H

static void draw(FT_Face face) {
  FT_UInt glyph = 0;
  FT_ULong character = FT_Get_First_Char(face, &glyph);
  FT_Get_Next_Char(face, character, &glyph);
  FT_Set_Pixel_Sizes(face, 0, 12);
  for (glyph = 0; glyph < 6; glyph++) {
    if (FT_Load_Glyph(face, glyph, FT_LOAD_DEFAULT) == 0 && face->glyph->metrics.width < 64 * 64 &&
        face->glyph->metrics.height < 64 * 64) {
      FT_Render_Glyph(face->glyph, FT_RENDER_MODE_NORMAL);
    }
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  FT_Library library = NULL;
  FT_Face face = NULL;
  FT_Init_FreeType(&library);
  if (FT_New_Memory_Face(library, data, (FT_Long)size, 0, &face) == 0) {
    draw(face);
  }
  FT_Done_FreeType(library);
  return 0;
}
