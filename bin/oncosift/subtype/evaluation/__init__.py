"""What the subtypes show: prognosis, treatment and biology."""
