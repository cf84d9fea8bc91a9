"""Files, pipes and microphones, as blocks of 16 kHz mono int16."""
