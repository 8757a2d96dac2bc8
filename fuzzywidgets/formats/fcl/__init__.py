"""The Fuzzy Control Language (IEC 61131-7), with the jFuzzyLogic and fuzzylite extensions."""
