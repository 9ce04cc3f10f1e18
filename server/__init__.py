"""The workspace, the index, the resolver, the Navigator and its two front ends."""

VERSION = "0.1.0"
