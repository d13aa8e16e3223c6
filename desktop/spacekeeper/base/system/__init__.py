"""The disk, folders, processes, the keyring and the clock."""
