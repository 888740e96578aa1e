"""The paper's quantities for one model: one algorithm, over several arithmetics."""
