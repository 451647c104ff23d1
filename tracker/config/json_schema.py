"""JSON Schemas of the settings and of a suite, from which editors complete and check them."""

import json
import tomllib
from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from tracker import bundled
from tracker.config.settings import Settings
from tracker.config.suite import Suite
from tracker.config.validation import WORD, Model

MODELS: dict[str, type[Model]] = {"settings": Settings, "suite": Suite}
# For a bound that follows a validator, pydantic writes its own keyword and not JSON Schema's.
_BOUNDS = {"ge": "minimum", "gt": "exclusiveMinimum", "le": "maximum", "lt": "exclusiveMaximum"}


class _AsYaml(GenerateJsonSchema):
    def str_schema(self, schema: Any) -> dict[str, Any]:
        return super().str_schema(schema) | WORD

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def text(name: str) -> str:
    schema = MODELS[name].model_json_schema(schema_generator=_AsYaml)
    meanings = tomllib.loads((bundled.TEMPLATES / "init" / "keys.toml").read_text(encoding="utf-8"))
    for model in (schema, *schema["$defs"].values()):
        required, own = model.get("required", ()), meanings[model["title"]]
        # A key with nothing after it is null, which the tracker treats as absent.
        model["type"] = "object" if required else ["object", "null"]
        for key, value in model["properties"].items():
            default = value.pop("default", None)
            ways = value.get("anyOf", [value])
            ways = [{_BOUNDS.get(word, word): each for word, each in way.items()} for way in ways]
            if key not in required and {"type": "null"} not in ways:
                ways.append({"type": "null"})
            described = {"description": own.get(key) or meanings["Suite"][key], "anyOf": ways}
            if default is not None:
                described["default"] = default
            model["properties"][key] = described
    return json.dumps({"$schema": GenerateJsonSchema.schema_dialect, **schema}, indent=1) + "\n"
