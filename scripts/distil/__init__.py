"""Distillation: a teacher labels the training texts, and a smaller model learns from that."""
