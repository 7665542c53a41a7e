"""Talks to served agents with OpenAI's SDK, and prints what it saw."""

import json

import openai

client = openai.OpenAI()
chat = client.chat.completions
said = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "One"}]
seen = {"models": sorted(model.id for model in client.models.list())}

first = chat.create(model="echo", messages=said, user="ada")
openai.types.chat.ChatCompletion.model_validate(first.to_dict())
seen["whole"] = first.choices[0].message.content
seen["retrieved"] = chat.retrieve(first.id).choices[0].message.content

said += [first.choices[0].message, {"role": "user", "content": [{"type": "text", "text": "Two"}]}]
with chat.stream(model="echo", messages=said, stream_options={"include_usage": True}) as stream:
    final = stream.get_final_completion()
seen["streamed"] = [final.choices[0].message.content, final.choices[0].finish_reason, final.usage is not None]

try:
    chat.create(model="echo", messages=said, n=2)
except openai.BadRequestError as error:
    seen["refused"] = [error.param, error.code]
try:
    chat.create(model="absent", messages=said, stream=True)
except openai.NotFoundError as error:
    seen["absent"] = error.status_code

# The SDK's own retries are on. Each of these writes, and then fails or outlasts the client.
try:
    chat.create(model="writer", messages=[{"role": "user", "content": "Fail"}])
except openai.InternalServerError as error:
    seen["failed"] = error.type
try:
    for _ in chat.create(model="writer", messages=[{"role": "user", "content": "Stream"}], stream=True):
        seen["began"] = True
except openai.APIError as error:
    seen["broke"] = error.type
try:
    chat.create(model="writer", messages=[{"role": "user", "content": "Slow"}], timeout=2)
except openai.ConflictError as error:
    seen["timedOut"] = error.code

print(json.dumps(seen, sort_keys=True, separators=(",", ":")))
