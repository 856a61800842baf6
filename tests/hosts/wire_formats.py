"""One answer, as each provider's API would send it."""

import json
from collections import namedtuple

Call = namedtuple("Call", "name arguments namespace", defaults=[None])
Answer = namedtuple("Answer", "id text call tokens")


def anthropic(request, answer):
    call = answer.call
    if call:
        block = {"type": "tool_use", "id": answer.id, "name": call.name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": answer.text}
    usage = {"input_tokens": answer.tokens, "output_tokens": 10}
    message = {"type": "message", "id": answer.id, "role": "assistant", "model": request["model"], "usage": usage}
    if not request.get("stream"):
        return {**message, "content": [{"type": "text", "text": answer.text}], "stop_reason": "end_turn"}
    return [
        {"type": "message_start", "message": {**message, "content": []}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def openai_chat(request, answer):
    said = {"role": "assistant", "content": answer.text}
    if answer.call:
        function = {"name": answer.call.name, "arguments": json.dumps(answer.call.arguments)}
        said = {
            "role": "assistant",
            "tool_calls": [{"index": 0, "id": answer.id, "type": "function", "function": function}],
        }
    part = "delta" if request.get("stream") else "message"
    document = {
        "id": answer.id,
        "model": request["model"],
        "choices": [{"index": 0, part: said, "finish_reason": "tool_calls" if answer.call else "stop"}],
        "usage": {"prompt_tokens": answer.tokens, "completion_tokens": 10, "total_tokens": answer.tokens + 10},
    }
    return [document, "[DONE]"] if request.get("stream") else document


def openai_responses(request, answer):
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": answer.text}]}
    if answer.call:
        name, arguments, namespace = answer.call
        item = {"type": "function_call", "call_id": answer.id, "name": name, "arguments": json.dumps(arguments)}
        item["namespace"] = namespace
    usage = {"input_tokens": answer.tokens, "output_tokens": 10, "total_tokens": answer.tokens + 10}
    return [
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": answer.id, "usage": usage}},
    ]


def gemini(request, answer):
    call = answer.call
    part = {"functionCall": {"name": call.name, "args": call.arguments}} if call else {"text": answer.text}
    return {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": answer.tokens, "totalTokenCount": answer.tokens + 10},
    }


BY_PATH = {
    "/messages": anthropic,
    "/chat/completions": openai_chat,
    "/responses": openai_responses,
    ":generateContent": gemini,
    ":streamGenerateContent": lambda request, answer: [gemini(request, answer)],
}
