"""Put a request to a model and get a valid answer, once: back ends, the budget and the record."""
