"""One conversation of a Claude export."""

from curator_tui.sources.chats.chat import Chat, Json, Message, branch
from curator_tui.sources.turns import text_of

NAME = "Claude"
MARK = "chat_messages"


def convert(raw: Json) -> Chat:
    said = raw["chat_messages"]
    if len(said) > 1 and all(message.get("parent_message_uuid") for message in said[1:]):
        said = branch({message["uuid"]: message for message in said}, said[-1]["uuid"], "parent_message_uuid")
    messages = [
        Message(
            message["sender"] == "human",
            text_of(message.get("content"), "text") or message.get("text") or "",
            message.get("created_at"),
        )
        for message in said
        if message.get("sender") in ("human", "assistant")
    ]
    return Chat(
        raw.get("uuid") or "", raw.get("name") or "", raw.get("created_at"), raw.get("updated_at"), messages
    )
