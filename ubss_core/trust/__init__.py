"""What a result can say of itself, without the truth."""
