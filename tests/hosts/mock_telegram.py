"""As much of the Telegram Bot API as OpenClaw needs to hold direct and group chats."""

import time

_BOT = {"id": 7000, "is_bot": True, "first_name": "Bot", "username": "memory_test_bot"}


class Telegram:
    def __init__(self):
        self.updates, self.sent, self.polled = [], [], False

    def deliver(self, sender, chat, text):
        """A chat with a negative id is a group."""
        number = len(self.updates) + 1
        message = {
            "message_id": number,
            "date": int(time.time()),
            "from": {"id": sender, "is_bot": False, "first_name": f"User{sender}"},
            "chat": {"id": chat, "type": "supergroup", "title": "Team"}
            if chat < 0
            else {"id": chat, "type": "private"},
            "text": text,
        }
        if text.startswith("/"):
            message["entities"] = [{"type": "bot_command", "offset": 0, "length": len(text.split()[0])}]
        self.updates.append({"update_id": number, "message": message})

    def answer(self, method, body):
        result = {"getMe": _BOT, "getWebhookInfo": {"url": ""}}.get(method, True)
        if method == "getUpdates":
            self.polled = True
            time.sleep(0.2)
            result = [update for update in self.updates if update["update_id"] >= int(body.get("offset", 0))]
        elif "Message" in method and method.startswith(("send", "edit")):
            self.sent.append(str(body.get("text") or body))
            chat = {"id": body.get("chat_id"), "type": "private"}
            result = {"message_id": 9000 + len(self.sent), "date": int(time.time()), "chat": chat, "from": _BOT}
        return {"ok": True, "result": result}
