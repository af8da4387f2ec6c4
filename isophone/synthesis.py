"""Synthetic speech from eSpeak NG, for the demo. It is a GPL library, and so an extra."""

import ctypes
import wave
from functools import cache
from pathlib import Path

from isophone.base.errors import IsophoneError

SYNCHRONOUS_OUTPUT, DO_NOT_EXIT, UTF8 = 2, 0x8000, 1
Receiver = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p)


def speak(text: str, voice: str, file: Path) -> None:
    """Write a WAV file. `voice` is a language code with an optional variant, such as de+f3."""
    library, rate = _espeak()
    chunks = []

    def receive(samples: int, count: int, _events: int) -> int:
        if count > 0:
            chunks.append(ctypes.string_at(samples, 2 * count))
        return 0

    receiver = Receiver(receive)
    library.espeak_SetSynthCallback(receiver)
    if library.espeak_SetVoiceByName(voice.encode()):
        raise IsophoneError(f"eSpeak NG has no voice {voice}. Reinstall espeakng-loader.")
    encoded = text.encode()
    library.espeak_Synth(encoded, ctypes.c_size_t(len(encoded) + 1), 0, 1, 0, UTF8, None, None)
    file.parent.mkdir(parents=True, exist_ok=True)
    with wave.open(str(file), "wb") as output:
        output.setparams((1, 2, rate, 0, "NONE", ""))
        output.writeframes(b"".join(chunks))


@cache
def _espeak() -> tuple[ctypes.CDLL, int]:
    try:
        import espeakng_loader
    except ImportError as error:
        raise IsophoneError(
            "The demo speaks through eSpeak NG, which is an optional extra. "
            "Install it with `pip install espeakng-loader`."
        ) from error
    library = ctypes.CDLL(espeakng_loader.get_library_path())
    data = espeakng_loader.get_data_path().encode()
    return library, library.espeak_Initialize(SYNCHRONOUS_OUTPUT, 0, data, DO_NOT_EXIT)
