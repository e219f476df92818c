"""What any service needs: settings, logs, metrics, probes, TLS, retries and an HTTP server."""
