"""What a person does to memory."""
