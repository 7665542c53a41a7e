"""Reads replies with the vendors' SDKs, validating each event: sdk_streams.py API=BASE_URL ...

It prints a list with what the SDK made of each reply, or the error that it raised.
"""

import json
import sys

import anthropic
import openai

OPTIONS = {"api_key": "only-for-this-test", "max_retries": 0, "_strict_response_validation": True}
QUESTION = [{"role": "user", "content": "Go."}]


def chat(address):
    client = openai.OpenAI(base_url=address, **OPTIONS)
    with client.chat.completions.stream(model="gpt-4o", messages=QUESTION, stream_options={"include_usage": True}) as stream:
        reply = stream.get_final_completion()
    message = reply.choices[0].message
    calls = [(call.function.name, json.loads(call.function.arguments)) for call in message.tool_calls or []]
    return message.content, getattr(message, "reasoning_content", ""), calls, reply.usage.completion_tokens


def responses(address):
    client = openai.OpenAI(base_url=address, **OPTIONS)
    with client.responses.stream(model="gpt-6.2-sol", input=QUESTION, store=False, reasoning={"summary": "auto"}) as stream:
        reply = stream.get_final_response()
    thinking = "".join(part.text for item in reply.output if item.type == "reasoning" for part in item.summary)
    calls = [(item.name, json.loads(item.arguments)) for item in reply.output if item.type == "function_call"]
    return reply.output_text, thinking, calls, reply.usage.output_tokens


def messages(address):
    client = anthropic.Anthropic(base_url=address.removesuffix("/v1"), **OPTIONS)
    shown = {"type": "adaptive", "display": "summarized"}
    question = [{"role": "user", "content": [{"type": "text", "text": "Go."}]}]
    with client.messages.stream(model="claude-opus-5-6", max_tokens=2000, messages=question, thinking=shown) as stream:
        reply = stream.get_final_message()
    text = "".join(block.text for block in reply.content if block.type == "text")
    thinking = "".join(block.thinking for block in reply.content if block.type == "thinking")
    calls = [(block.name, block.input) for block in reply.content if block.type == "tool_use"]
    return text, thinking, calls, reply.usage.output_tokens


def read(api, address):
    try:
        text, thinking, calls, tokens = {"chat": chat, "responses": responses, "messages": messages}[api](address)
    except (openai.APIError, anthropic.APIError) as error:
        return {"error": f"{type(error).__name__}: {error.__cause__ or error}"}
    calls = [name + json.dumps(arguments, separators=(",", ":"), ensure_ascii=False) for name, arguments in calls]
    return {"text": text, "thinking": thinking, "calls": calls, "outputTokens": tokens}


json.dump([read(*argument.split("=", 1)) for argument in sys.argv[1:]], sys.stdout)
