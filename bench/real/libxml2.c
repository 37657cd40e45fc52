#include <libxml/parser.h>
#include <stdint.h>

static xmlParserInputPtr load_nothing(const char *address, const char *id,
                                      xmlParserCtxtPtr parser) {
  (void)address;
  (void)id;
  (void)parser;
  return NULL;
}

static void ignore(void *context, const char *format, ...) {
  (void)context;
  (void)format;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  xmlSetExternalEntityLoader(load_nothing);
  xmlSetGenericErrorFunc(NULL, ignore);
  xmlFreeDoc(xmlReadMemory((const char *)data, (int)size, NULL, NULL,
                           XML_PARSE_NONET | XML_PARSE_DTDVALID));
  xmlResetLastError();
  return 0;
}
