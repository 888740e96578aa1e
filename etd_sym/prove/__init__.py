"""The search for proofs that hold at every size. Nothing here is trusted: it only writes certificates for the kernel.

docs/architecture.md describes the stages; `search.py` is the entry.
"""
