"""Reads a JSON array of texts, and writes what Presidio finds in each, with its default settings."""

import json
import sys
from importlib.metadata import version

import tldextract
from presidio_analyzer import AnalyzerEngine

# The e-mail recogniser would otherwise download the public suffix list.
tldextract.extract = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)


def utf16_offset(text, index):
    return len(text[:index].encode("utf-16-le")) // 2


analyzer = AnalyzerEngine()
model = analyzer.nlp_engine.nlp["en"].meta
findings = [
    [
        {"start": utf16_offset(text, found.start), "end": utf16_offset(text, found.end), "kind": found.entity_type}
        for found in analyzer.analyze(text, language="en")
    ]
    for text in json.load(sys.stdin.buffer)
]
description = f"Presidio {version('presidio-analyzer')} with spaCy's en_{model['name']} {model['version']}"
json.dump({"description": description, "findings": findings}, sys.stdout)
