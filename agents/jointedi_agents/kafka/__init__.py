"""Plain Kafka clients: administration, sending and following."""
