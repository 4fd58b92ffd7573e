"""What every command shares: options, parsing what was typed, printing, and the folder of `--out`."""
