"""Remote language models. Nothing here imports an SDK until a request is made."""
