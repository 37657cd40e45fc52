#!/usr/bin/python3
"""check_sarif.py <file>: builds the classes that were generated from the SARIF 2.1.0 schema out of a log.

That fails on a property which the schema does not have there, and on a required one that is missing."""
import json
import sys

import attr
import sarif_om

CLASSES = {
    "driver": "ToolComponent", "rules": "ReportingDescriptor", "shortDescription": "MultiformatMessageString",
    "toolExecutionNotifications": "Notification", "frames": "StackFrame",
}
MAPS = {"partialFingerprints", "originalUriBaseIds"}


def build(name, value):
    if isinstance(value, list):
        return [build(name, item) for item in value]
    if not isinstance(value, dict) or name in MAPS:
        return value
    kind = getattr(sarif_om, CLASSES.get(name, name[0].upper() + name[1:].removesuffix("s")))
    fields = {field.metadata["schema_property_name"]: field.name for field in attr.fields(kind)}
    return kind(**{fields[key]: build(key, item) for key, item in value.items()})


with open(sys.argv[1], encoding="utf-8") as log:
    assert build("sarifLog", json.load(log)).version == "2.1.0"
