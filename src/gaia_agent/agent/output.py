"""The schema that an answer's `data` must fit: a pydantic model or a JSON schema."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

from pydantic import BaseModel, ValidationError

from gaia_agent.agent.prompts import prompt
from gaia_agent.errors import UsageError

_DEFINITIONS = ("$defs", "definitions")
_PROBLEMS_SHOWN = 5


@dataclass(frozen=True)
class OutputSchema:
    schema: dict[str, Any]
    model: type[BaseModel] | None = None

    @classmethod
    def of(cls, output: object) -> Self:
        try:
            if isinstance(output, type) and issubclass(output, BaseModel):
                return cls(output.model_json_schema(), output)
            if isinstance(output, Mapping):
                return cls(_check_schema(json.loads(json.dumps(dict(output), allow_nan=False))))
        except Exception as error:
            cause = getattr(error, "message", None) or str(error)
            place = f" at {error.json_path}" if hasattr(error, "json_path") else ""
            raise UsageError(f"The schema is not valid{place}: {cause:.300}") from None
        raise UsageError("The schema must be a pydantic model class, or a JSON schema object.")

    @property
    def request(self) -> str:
        return f"{prompt('schema')}\n{json.dumps(self.schema, ensure_ascii=False)}"

    def as_text(self) -> "OutputSchema":
        """The schema of a text that holds the data as JSON. Every service takes this one."""
        schema = json.dumps(self.schema, ensure_ascii=False)
        return OutputSchema({"type": "string", "description": f"JSON that fits: {schema}"})

    def as_argument_of(self, parameters: dict[str, Any]) -> dict[str, Any]:
        """A tool's parameters with `data` added. References now start from their root."""
        data = _with_moved_references(self.schema)
        shared = {name: each for key in _DEFINITIONS for name, each in data.pop(key, {}).items()}
        own = {key: value for key, value in data.items() if key not in ("$schema", "$id")}
        properties = parameters["properties"] | {"data": own}
        added = {"properties": properties, "required": [*parameters["required"], "data"]}
        return parameters | added | ({"$defs": shared} if shared else {})

    def validate_to_json(self, value: object) -> str:
        """The value as JSON text. Raises `ValueError` with what does not fit."""
        text = json.dumps(value, allow_nan=False)
        if not (problems := self._problems(text)):
            return text
        if isinstance(value, str):  # some models send an object as JSON text
            with suppress(json.JSONDecodeError):
                return self.validate_to_json(json.loads(value))
        raise ValueError("; ".join(problem[:300] for problem in problems[:_PROBLEMS_SHOWN]))

    def parse(self, text: str) -> Any:
        return self.model.model_validate_json(text) if self.model else json.loads(text)

    def _problems(self, text: str) -> list[str]:
        if not self.model:
            errors = _validator(self.schema).iter_errors(json.loads(text))
            return [f"data{error.json_path[1:]}: {error.message}" for error in errors]
        try:
            self.parse(text)
        except ValidationError as error:
            return [
                f"{'.'.join(['data', *map(str, p['loc'])])}: {p['msg']}" for p in error.errors()
            ]
        return []


def _validator(schema: dict[str, Any]) -> Any:
    from jsonschema.validators import Draft202012Validator, validator_for
    from referencing import Registry

    kind = validator_for(schema, default=Draft202012Validator)
    # With an empty registry, no reference is fetched.
    return kind(schema, registry=Registry(), format_checker=kind.FORMAT_CHECKER)


def _check_schema(schema: dict[str, Any]) -> dict[str, Any]:
    from referencing import Registry
    from referencing.exceptions import Unresolvable
    from referencing.jsonschema import DRAFT202012

    (validator := _validator(schema)).check_schema(schema)
    if schema and not schema.keys() & validator.VALIDATORS.keys():  # such as a sample of the data
        raise ValueError('it has no keyword such as "type" or "properties", so anything would fit.')
    resolver = Registry().resolver_with_root(DRAFT202012.create_resource(schema))

    def check_reference(part: dict[str, Any]) -> dict[str, Any]:
        try:
            if isinstance(target := part.get("$ref"), str):
                resolver.lookup(target)
        except Unresolvable:
            raise ValueError(f"it refers to {target}, which it lacks. Copy that part in.") from None
        return part

    return dict(json.loads(json.dumps(schema), object_hook=check_reference))


def _with_moved_references(schema: dict[str, Any]) -> dict[str, Any]:
    def move_reference(part: dict[str, Any]) -> dict[str, Any]:
        if not isinstance(target := part.get("$ref"), str):
            return part
        match target.split("/", 2):
            case ["#", place, name] if place in _DEFINITIONS:
                return part | {"$ref": f"#/$defs/{name}"}
            case ["#", *steps]:
                return part | {"$ref": "/".join(["#/properties/data", *steps])}
        return part

    return dict(json.loads(json.dumps(schema), object_hook=move_reference))
