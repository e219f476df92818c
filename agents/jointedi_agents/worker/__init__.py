"""`jointedi worker`: the model over HTTP, for several agents. Its client is in judging/remote."""
