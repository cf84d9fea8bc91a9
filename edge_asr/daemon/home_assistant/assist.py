"""Runs of the Assist pipeline, from a command's text or its audio."""

import asyncio
from dataclasses import dataclass
from typing import Any

from ...binding import RATE
from ...errors import ActionError
from ...events import Message
from .link import SILENT, AwayError, Link, well_formed
from .survey import Survey

PROMPT_SECONDS = 2
CHUNK_BYTES = 8192


@dataclass
class Reply:
    speech: str = ""
    url: str | None = None  # Of the speech as sound, if the pipeline has a voice.
    failed: bool = False
    goes_on: bool = False  # An answer is expected.
    conversation_id: str | None = None

    def take(self, result: Message) -> None:
        response = result["response"]
        self.speech = str(response.get("speech", {}).get("plain", {}).get("speech") or "")
        self.failed = response["response_type"] == "error"
        self.goes_on, self.conversation_id = bool(result.get("continue_conversation")), result.get("conversation_id")


async def _chosen_name(link: Link, select: str | None) -> str | None:
    if not select:
        return None
    async with link.subscription("subscribe_entities", entity_ids=[select]) as states:
        name: str | None = (await states.next())["event"]["a"].get(select, {}).get("s")
        return name


async def find_pipeline(link: Link, survey: Survey) -> Message | None:
    """The satellite's, or the preferred one; None if Home Assistant has no pipelines.

    The answer also shows that Home Assistant is awake. A hung one would find a command in its socket much later.
    """
    try:
        async with asyncio.timeout(PROMPT_SECONDS):
            with well_formed():
                listed = await link.call_or({"pipelines": []}, "assist_pipeline/pipeline/list")
                name, pipelines = await _chosen_name(link, survey.pipeline_select), listed["pipelines"]
                chosen = [one for one in pipelines if one["name"] == name]
                return next(
                    iter(chosen + [one for one in pipelines if one["id"] == listed["preferred_pipeline"]]), None
                )
    except TimeoutError:
        raise AwayError(SILENT) from None


async def _run(link: Link, pipeline: Message, pcm: bytes = b"", **fields: Any) -> Reply:
    reply, last = Reply(), "tts" if pipeline.get("tts_engine") else "intent"
    async with link.subscription("assist_pipeline/run", pipeline=pipeline["id"], end_stage=last, **fields) as events:
        while (event := (await events.next())["event"])["type"] != "run-end":
            data = event.get("data")
            if event["type"] == "run-start" and pcm:
                handler = bytes([data["runner_data"]["stt_binary_handler_id"]])
                for at in range(0, len(pcm) + CHUNK_BYTES, CHUNK_BYTES):  # An empty chunk ends it.
                    await link.send(handler + pcm[at : at + CHUNK_BYTES])
            elif event["type"] == "intent-end":
                reply.take(data["intent_output"])
            elif event["type"] == "tts-end" and data["tts_output"]:
                reply.url = str(data["tts_output"]["url"])
            elif event["type"] == "error":
                if reply.conversation_id:  # The command was carried out, and only the voice failed.
                    break
                raise ActionError(f"Home Assistant's pipeline failed: {link.quoted(data['message'])}")
    return reply


async def command(link: Link, survey: Survey, said: str | bytes, conversation_id: str | None) -> Reply:
    """`said` is text, or 16 kHz samples."""
    pipeline = await find_pipeline(link, survey)
    given = {"device_id": survey.device_id, "conversation_id": conversation_id}
    fields: dict[str, Any] = {name: value for name, value in given.items() if value}
    with well_formed():
        if isinstance(said, bytes):
            if not pipeline or not pipeline.get("stt_engine"):
                raise ActionError("Home Assistant's voice assistant has no speech-to-text")
            return await _run(link, pipeline, said, start_stage="stt", input={"sample_rate": RATE}, **fields)
        if pipeline:
            return await _run(link, pipeline, start_stage="intent", input={"text": said}, **fields)
        (reply := Reply()).take(await link.call("conversation/process", text=said, **fields))
        return reply


async def voiced(link: Link, survey: Survey, text: str) -> Reply:
    """Our own words, in the pipeline's voice if it has one."""
    pipeline, url = await find_pipeline(link, survey), None
    with well_formed():
        if pipeline and pipeline.get("tts_engine"):
            url = (await _run(link, pipeline, start_stage="tts", input={"text": text})).url
    return Reply(text, url)
