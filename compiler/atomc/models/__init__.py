"""Talking to model servers: Ollama, or any that follows OpenAI's API."""
