"""Writes the outputs that the built models are tested against. Needs torch and transformers.

python -m training.reference_outputs > tests/inference/reference.json
"""

import json

import torch
from transformers import AutoModel, AutoModelForSequenceClassification, PreTrainedTokenizerFast

from curator_tui.inference.local import catalog

TEXTS = [
    "Offsite backup now starts at 04:15",
    "Invoices go out as PDF only, and Zoë signs each one before it is sent to the café's accountant.",
    "周报以后用表格，每周五下午发给运营群",
    "Резервное копирование начинается в 02:30",
]
PAIRS = [
    ("When does the backup start?", TEXTS[0]),
    ("When does the backup start?", TEXTS[1]),
    ("周报什么时候发？", TEXTS[2]),
    ("Offsite backup starts at 02:30", TEXTS[0]),
    (TEXTS[1], "Invoices are PDF files"),
    ("The printer is in the hall. " * 12, "There is a printer in the hall"),
]
KEPT_DIMENSIONS = 48


def outputs(model):
    # AutoTokenizer would rebuild DeBERTa's tokenizer without the normaliser that the checkpoint ships.
    inputs = ["input_ids", "token_type_ids"]
    tokenize = PreTrainedTokenizerFast.from_pretrained(
        model.repo, revision=model.revision, model_input_names=inputs
    )
    kind = AutoModel if model.task == "embed" else AutoModelForSequenceClassification
    network = kind.from_pretrained(model.repo, revision=model.revision, dtype=torch.float32)
    for texts in [(model.passage_prefix + text,) for text in TEXTS] if model.task == "embed" else PAIRS:
        result = network(**tokenize(*texts, return_tensors="pt"), output_hidden_states=True)
        if model.task == "embed":
            yield torch.nn.functional.normalize(result.last_hidden_state.mean(1))[0]
        elif model.task == "rerank":
            yield result.logits[0]
        else:
            order = [network.config.label2id[label] for label in catalog.LABELS]
            state = result.hidden_states[catalog.TELLING_LAYERS][0].mean(0)
            yield torch.cat([result.logits[0].softmax(0)[order], state])


if __name__ == "__main__":
    with torch.no_grad():
        rows = {
            model.repo: [
                [round(value, 3) for value in row[:KEPT_DIMENSIONS].tolist()] for row in outputs(model)
            ]
            for model in catalog.ALL
        }
    print(json.dumps({"texts": TEXTS, "pairs": PAIRS, **rows}, ensure_ascii=False))
