"""Say why a step got slower or larger, from profiles of the code before and after."""
