"""What is saved of a question, for a resume or a follow-up."""
