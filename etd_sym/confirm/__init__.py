"""The sympy route: a second opinion on each step at small sizes, which shares no arithmetic with the kernel."""
