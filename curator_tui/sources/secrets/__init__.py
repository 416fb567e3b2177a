"""What a credential looks like. `sources.redact` applies these rules to documents."""
