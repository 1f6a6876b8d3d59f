"""For a catalogue manager: fills the gaps in an export, and finds its mistakes."""
