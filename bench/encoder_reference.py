"""Writes tests/parity/encoders.csv: the cosines that `transformers` gives for the two suites there.

Needs `pip install torch transformers`. The suites have no comments, so their preprocessing is
only the removal of blank lines.
"""

from pathlib import Path

import torch
from transformers import AutoModel, AutoTokenizer

FOLDER = Path(__file__).resolve().parent.parent / "tests" / "parity"
MODELS = [
    "FacebookAI/roberta-base",
    "sentence-transformers/all-MiniLM-L6-v2",
    "sentence-transformers/all-mpnet-base-v2",
]
WINDOW = 512


def cosines(name: str, texts: list[str]) -> dict[str, float]:
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name).eval()

    def first_window(text: str) -> torch.Tensor:
        inputs = tokenizer(text, truncation=True, max_length=WINDOW, return_tensors="pt")
        return model(**inputs).last_hidden_state[0].mean(0)

    def all_windows(text: str) -> torch.Tensor:
        start, *ids, end = tokenizer(text)["input_ids"]
        windows = [[start, *ids[at : at + WINDOW - 2], end] for at in range(0, len(ids), WINDOW - 2)]
        return torch.cat([model(torch.tensor([window])).last_hidden_state[0] for window in windows]).mean(0)

    modes = {"first-512": first_window, "whole-suite": all_windows}
    with torch.no_grad():
        return {mode: float(torch.cosine_similarity(*map(embed, texts), dim=0)) for mode, embed in modes.items()}


def main() -> None:
    files = [(FOLDER / name).read_text(encoding="utf-8") for name in ("original.java", "candidate.java")]
    texts = ["\n".join(line for line in text.splitlines() if line.strip()) for text in files]
    rows = [f"{name},{mode},{cosine:.6f}\n" for name in MODELS for mode, cosine in cosines(name, texts).items()]
    (FOLDER / "encoders.csv").write_text("model,mode,cosine\n" + "".join(rows), encoding="utf-8")


if __name__ == "__main__":
    main()
