"""One conversation of a ChatGPT export."""

import re

from curator_tui.sources.chats.chat import Chat, Json, Message, branch

NAME = "ChatGPT"
MARK = "mapping"
_CITATION = re.compile("【[^【】]{0,60}†[^【】]{0,200}】|\ue200[^\ue200\ue201]{0,2000}\ue201")


def convert(raw: Json) -> Chat:
    nodes = raw["mapping"]
    leaf = raw.get("current_node")
    path = branch(nodes, leaf if leaf in nodes else _newest_leaf(nodes), "parent")
    messages = [message for node in path if (message := _message(node.get("message") or {}))]
    return Chat(
        raw.get("conversation_id") or raw.get("id") or "",
        raw.get("title") or "",
        raw.get("create_time"),
        raw.get("update_time"),
        messages,
        private=bool(raw.get("is_do_not_remember")),
    )


def _newest_leaf(nodes: dict[str, Json]) -> str | None:
    parents = {node.get("parent") for node in nodes.values()}
    leaves = [name for name in reversed(nodes) if name not in parents]
    return max(
        leaves, key=lambda name: (nodes[name].get("message") or {}).get("create_time") or 0, default=None
    )


def _message(raw: Json) -> Message | None:
    role, content = (raw.get("author") or {}).get("role"), raw.get("content") or {}
    if (
        role not in ("user", "assistant")
        or (raw.get("recipient") or "all") != "all"
        or (raw.get("metadata") or {}).get("is_visually_hidden_from_conversation")
        or content.get("content_type", "text") not in ("text", "multimodal_text", "code")
    ):
        return None
    parts = content.get("parts") or [content.get("text")]
    # Voice chats keep their words in objects.
    texts = (part.get("text") if isinstance(part, dict) else part for part in parts)
    text = "\n\n".join(text for text in texts if isinstance(text, str))
    if "†" in text or "\ue200" in text:
        text = _CITATION.sub("", text)
    return Message(role == "user", text, raw.get("create_time"))
