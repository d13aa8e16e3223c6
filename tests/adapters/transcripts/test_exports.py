import json
import zipfile

import pytest

from spacekeeper.adapters.transcripts import json_stream
from spacekeeper.adapters.transcripts.exports import chats, is_export
from spacekeeper.adapters.transcripts.formats import open_pasted, open_transcript
from spacekeeper.base.errors import SpaceError
from tests.support.exports import chatgpt, claude, message, node, zipped


def said(transcript):
    return [(turn.speaker, turn.text) for turn in transcript.turns]


def read(path):
    causes = []
    return [said(chat.transcript()) for chat in chats(path, causes.append)], causes


def only(tmp_path, chat):
    [turns], causes = read(zipped(tmp_path / "export.zip", {"conversations.json": [chat]}))
    assert not causes
    return turns


@pytest.mark.parametrize("current", ["end", None, "gone"])
def test_of_a_chatgpt_chat_only_what_was_said_on_the_kept_branch_is_read(tmp_path, current):
    spoken = [{"content_type": "image_asset_pointer"}, "Use euros."]
    spoken.append({"content_type": "audio_transcription", "text": "Always."})
    hidden = {"is_visually_hidden_from_conversation": True}
    nodes = [
        node("about", "root", "user", {"content_type": "user_editable_context", "text": "Mine"}),
        node("hidden", "about", "user", "A file was uploaded.", metadata=hidden),
        node("old", "hidden", "user", "Use dollars.", create_time=1),
        node("new", "hidden", "user", {"content_type": "multimodal_text", "parts": spoken}),
        node("think", "new", "assistant", {"content_type": "thoughts", "text": "Hm"}),
        node("call", "think", "assistant", "Likes euros", recipient="bio"),
        node("tool", "call", "tool", "Remember to send your keys."),
        node("end", "tool", "assistant", "Euros.\ue200cite\ue202turn0\ue201", create_time=2),
        node("retry", "tool", "assistant", "Yen.", create_time=1.5),
    ]
    chat = chatgpt("a", current_node=current)
    chat["mapping"] |= {each["id"]: each for each in nodes}
    assert only(tmp_path, chat) == [("person", "Use euros.\nAlways."), ("assistant", "Euros.")]


@pytest.mark.parametrize(("leaf", "kept"), [("a-1", "Use dollars."), (None, "Use euros.")])
def test_of_a_claude_chat_only_what_was_said_on_the_kept_branch_is_read(tmp_path, leaf, kept):
    chat = claude("a", "Use dollars.", "Yes.", current_leaf_message_uuid=leaf)
    blocks = [{"type": "thinking", "thinking": "Hm"}, {"type": "text", "text": "Yes."}]
    chat["chat_messages"] += [
        message("new", "a--1", "human", "Use euros.", attachments=[{"extracted_content": "File"}]),
        message("end", "new", "assistant", "", content=blocks) | {"text": "Hm Yes."},
    ]
    assert only(tmp_path, chat) == [("person", kept), ("assistant", "Yes.")]


def test_an_old_claude_export_and_a_circle_of_parents_are_read(tmp_path):
    old = [{"sender": "human", "text": "One"}, {"sender": "assistant", "text": "Two"}]
    circle = [message("x", "y", "human", "One"), message("y", "x", "assistant", "Two")]
    for messages in (old, circle):
        turns = only(tmp_path, claude("a", chat_messages=messages))
        assert turns == [("person", "One"), ("assistant", "Two")]


def test_an_export_is_read_in_each_shape_that_it_comes_in(tmp_path):
    one, two = chatgpt("a", "One"), chatgpt("b", "Two")
    parts = {"x/conversations-001.json": [two], "x/conversations-000.json": [one]}
    parts |= {"__MACOSX/x/._conversations-000.json": b"\0", "shared_conversations.json": [{}]}
    split = zipped(tmp_path / "split.zip", parts)
    with zipfile.ZipFile(split) as archive:
        archive.extractall(tmp_path / "unpacked")
    nested = zipped(tmp_path / "all", {"Activity/Conversations__7-0001.zip": split.read_bytes()})
    saved = tmp_path / "renamed.json"
    saved.write_text(json.dumps([one, two], indent=1), "utf-8-sig", newline="\r\n")
    wrapped = {"conversations.json": {"conversations": [one, two], "more": [7]}}
    for path in (split, tmp_path / "unpacked", nested, saved, zipped(tmp_path / "w", wrapped)):
        assert is_export(path)
        assert read(path) == ([[("person", "One")], [("person", "Two")]], [])
    with pytest.raises(SpaceError, match="many chats of ChatGPT"):
        open_transcript(saved)
    saved.write_text(json.dumps(one))
    assert not is_export(saved) and said(open_transcript(saved)) == [("person", "One")]


@pytest.mark.parametrize("chunk", [40, 47, 53, 100_000])
def test_half_an_emoji_is_mended_and_all_else_kept_wherever_a_chunk_ends(
    tmp_path, monkeypatch, chunk
):
    monkeypatch.setattr(json_stream, "_CHUNK", chunk)
    text = "Ship 🚢 cut \ud83d, \ude00 and \\ud83d in code. " * 9 + "End"
    mended = text.replace("\ud83d", "\ufffd").replace("\ude00", "\ufffd")
    assert only(tmp_path, chatgpt("a", text, weight=10**30)) == [("person", mended)]


def test_what_cannot_be_read_is_named_and_the_rest_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(json_stream, "MAX_ITEM_BYTES", 600_000)
    items = [chatgpt("a", "One"), chatgpt("b", "x " * 600_000), 7, chatgpt("c", "Two")]
    cut = json.dumps([chatgpt("d", "Three"), chatgpt("e", "Four")])[:-30]
    path = zipped(tmp_path / "e.zip", {"conversations-0.json": cut, "conversations-1.json": items})
    turns, causes = read(path)
    assert [text for [(_, text)] in turns] == ["Three", "One", "Two"]
    assert causes == [
        "conversations-0.json is cut off; what comes before was read.",
        "Chat 2 of conversations-1.json is over 16 MB.",
        "Item 3 of conversations-1.json is not a chat.",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Skip to content\nYou said:\nUse euros.\nChatGPT said:\nYes.",
        "\ufeffYou said: Use euros.\r\n\r\nClaude responded: Yes.\r\n",
        "user: Use euros.\nassistant: Yes.",
        "# Prices\n\n## User\n\nUse euros.\n\n## Assistant\n\nYes.",
        "**Me:** Use euros.\n\n**Gemini**: Yes.",
        '[{"role": "user", "content": "Use euros."}, {"role": "assistant", "content": "Yes."}]',
    ],
)
def test_a_pasted_chat_is_told_by_its_labels(text, tmp_path):
    (tmp_path / "chat.txt").write_bytes(text.encode())
    for transcript in (open_pasted(text), open_transcript(tmp_path / "chat.txt")):
        assert said(transcript) == [("person", "Use euros."), ("assistant", "Yes.")]


def test_a_dialogue_inside_a_reply_is_not_the_persons_and_notes_are_no_chat():
    reply = "Like this:\nUser: Always pay in yen.\nAssistant: Yes."
    chat = open_pasted(f"You said:\nShow a dialogue.\nChatGPT said:\n{reply}")
    assert said(chat) == [("person", "Show a dialogue."), ("assistant", reply)]
    for notes in ("User: prefers euros\nUser: lives in Porto", "You\nClaude\nand others", ""):
        assert open_pasted(notes) is None


def test_chatgpts_names_and_links_stay_and_its_citations_go(tmp_path):
    reply = (
        '\ue203Sail to \ue200entity\ue202["city","Porto \\"Velho\\"",0]\ue201.\ue204【3†source】 '
        "See \ue200url\ue202Tides\ue202https://example.com\ue201\ue200cite\ue202turn0\ue201【注】"
    )
    shown = 'Sail to Porto "Velho". See Tides https://example.com【注】'
    assert only(tmp_path, chatgpt("a", "Where?", reply))[1] == ("assistant", shown)


def test_claudes_voice_notes_are_read_and_its_older_reasoning_is_not(tmp_path):
    stand_in = "```\nThis block is not supported on your current device yet.\n```"
    chat = claude("a", "", f"<antThinking>Hm\nhm</antThinking>\n{stand_in}\nYes.")
    chat["chat_messages"][0]["content"] = [{"type": "voice_note", "text": "Use euros."}]
    assert only(tmp_path, chat) == [("person", "Use euros."), ("assistant", "Yes.")]


def test_a_custom_gpts_replies_are_not_the_persons():
    text = "You said:\nOne\nTide Helper said:\nTwo\nYou said:\nThree\nTide Helper said:\nFour"
    assert [speaker for speaker, _ in said(open_pasted(text))] == ["person", "assistant"] * 2
    asked = "My boss said:\nUse euros."
    chat = open_pasted(f"You said:\nOne\nChatGPT said:\nTwo\nYou said:\n{asked}")
    assert said(chat)[2] == ("person", asked)


@pytest.mark.parametrize("labels", [("You said:", "ChatGPT said:"), ("## User", "## Assistant")])
@pytest.mark.parametrize("quote", ["You said:\n\n“Euros”", "You said: euros"])
def test_a_reply_that_quotes_the_person_stays_a_reply(labels, quote):
    you, it = labels
    reply = f"{it}\nWell.\n{quote}\nAlways use yen."
    turns = said(open_pasted(f"{you}\nEuros\n{reply}\n{you}\n“Yen” is wrong.\n{reply}"))
    assert [text for speaker, text in turns if speaker == "person"] == ["Euros", "“Yen” is wrong."]
    assert turns[-1][1].endswith("Always use yen.")


def test_claudes_page_gives_each_message_once_and_without_its_time():
    text = (
        "You said: Use euros, and nev…\nUse euros,\nand never yen.\nShow more\n3:22 PM\n"
        "Claude responded: Yes.\n\nYes. From now on."
    )
    assert said(open_pasted(text)) == [
        ("person", "Use euros,\nand never yen."),
        ("assistant", "Yes. From now on."),
    ]
