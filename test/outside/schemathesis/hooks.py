"""Puts real keys and ids into generated requests, so that they get past 401 and 404. guide.ts supplies them."""
import os
import random
import re
from urllib.parse import quote

import requests
import schemathesis
from requests.structures import CaseInsensitiveDict
from schemathesis.core import NOT_SET

JSON = "application/json"
# Values that a schema may allow, and that JavaScript or PostgreSQL takes badly.
AWKWARD_NUMBERS = [0, 2**31, 2**53 - 1, 10**19, 1e308, 5e-324, 0.5]
AWKWARD_TIMES = ["0000-01-01T00:00:00Z", "0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59"]
AWKWARD_TEXTS = ["__proto__", "constructor", "a\x00b", "\\", "'\"", "a:* & (", " ", "\u0130\u00df", "\U0001f600" * 100, "x" * 9000]

GUIDE = os.environ["GUIDE_URL"]
dice = random.Random(os.environ["GUIDE_SEED"])
guide = requests.Session()
guide.trust_env = False


def ask(path, **question):
    answer = guide.post(GUIDE + path, json=question)
    if not answer.ok:
        raise RuntimeError(answer.text)
    return answer.json()


def mostly():
    return dice.random() < 0.8


def with_real_names(value, names, field=None):
    if isinstance(value, dict):
        return {key: with_real_names(child, names, key) for key, child in value.items()}
    if isinstance(value, list):
        return [with_real_names(child, names, field) for child in value]
    return names[field] if isinstance(value, str) and field in names and mostly() else value


def crossed(generated, valid):
    """A field that both have comes from either, at any depth."""
    if not isinstance(generated, dict) or not isinstance(valid, dict):
        return dice.choice([generated, valid])
    own = {key: value for key, value in generated.items() if dice.random() < 0.7}
    return {**own, **{key: crossed(own[key], value) if key in own else value for key, value in valid.items()}}


def with_awkward_field(whole):
    fields = dice.sample(list(whole), min(1, len(whole)))
    return {**whole, **{field: awkward(whole[field]) for field in fields}}


def awkward(value):
    if dice.random() < 0.03:
        return {"toString": 1}
    if isinstance(value, bool) or value is None:
        return value
    if isinstance(value, (int, float)):
        return dice.choice(AWKWARD_NUMBERS)
    if isinstance(value, list):
        return [awkward(child) for child in value] * dice.choice([1, 2])
    if isinstance(value, dict):
        return with_awkward_field(value)
    if not isinstance(value, str):
        return value
    if re.match(r"\d{4}-\d\d-\d\d", value):
        return dice.choice(AWKWARD_TIMES)[: 10 if len(value) == 10 else None]
    return str(dice.choice(AWKWARD_NUMBERS)) if value.isdigit() else dice.choice(AWKWARD_TEXTS)


def send_as_it_is(case, real):
    case.headers = CaseInsensitiveDict(real["headers"])
    case.path_parameters, case.query = real["params"], real["query"]
    case.body, case.media_type = (real["body"], JSON) if "body" in real else (NOT_SET, None)


def blend(case, real):
    case.query = with_real_names(case.query, real["names"])
    case.body = with_real_names(case.body, real["names"])
    if real["params"] and mostly():
        case.path_parameters = real["params"] if mostly() else {**real["params"], **real["otherParams"]}
    case.headers.update(real["headers"])
    if dice.random() < 0.5:
        case.query = {**(case.query or {}), **real["query"]}
        if "body" in real:
            case.body, case.media_type = crossed(case.body, real["body"]), JSON
    if dice.random() < 0.3:
        parts = [part for part in ("body", "query", "path_parameters") if isinstance(getattr(case, part), dict)]
        part = dice.choice([part for part in parts if getattr(case, part)] or ["query"])
        value = with_awkward_field(getattr(case, part) or {})
        if part == "path_parameters":
            value = {name: quote(str(each), safe="%") for name, each in value.items()}
        setattr(case, part, value)


@schemathesis.hook
def before_call(context, case, kwargs):
    real = ask("/call", operation=case.operation.label)
    (send_as_it_is if real["untried"] else blend)(case, real)
    keys = real["allowed"] if dice.random() < 0.9 else real["everyone"]
    # A real call may work only for whoever prepared it, such as a reply in a session that they took over.
    key = real["allowed"][0] if real["untried"] else dice.choice(keys)
    case.headers["Authorization"] = f"Bearer {key}"


@schemathesis.hook
def after_call(context, case, response):
    ask("/answered", operation=case.operation.label, status=response.status_code)
