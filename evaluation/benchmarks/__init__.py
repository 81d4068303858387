"""Timings of the whole product, each taken in a throwaway installation."""
