"""Plots for the reliability engineer, over work orders and filed faults alike."""
