"""Writes the outputs that the built models are tested against. Needs torch and transformers.

python training/reference_outputs.py > tests/inference/reference.json
"""

import json

import torch
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer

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
ENCODERS = {
    "intfloat/e5-small-v2": "passage: ",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "",
}
CLASSIFIERS = [
    "cross-encoder/ms-marco-MiniLM-L6-v2",
    "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
    "cross-encoder/nli-deberta-v3-xsmall",
]
KEPT_DIMENSIONS = 48


def rounded(values):
    return [round(value, 3) for value in values.tolist()]


def main():
    outputs = {"texts": TEXTS, "pairs": PAIRS}
    for repo, prefix in ENCODERS.items():
        tokenize, model = AutoTokenizer.from_pretrained(repo), AutoModel.from_pretrained(repo)
        means = [model(**tokenize(prefix + text, return_tensors="pt"))[0][0].mean(0) for text in TEXTS]
        outputs[repo] = [rounded((mean / mean.norm())[:KEPT_DIMENSIONS]) for mean in means]
    for repo in CLASSIFIERS:
        tokenize = AutoTokenizer.from_pretrained(repo)
        model = AutoModelForSequenceClassification.from_pretrained(repo)
        logits = [model(**tokenize(*pair, return_tensors="pt")).logits[0] for pair in PAIRS]
        outputs[repo] = [rounded(row.softmax(0) if len(row) > 1 else row) for row in logits]
    print(json.dumps(outputs, ensure_ascii=False))


if __name__ == "__main__":
    with torch.no_grad():
        main()
