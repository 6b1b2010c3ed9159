"""Stredwick's spring creatures: a genome is a program that builds points and springs."""
