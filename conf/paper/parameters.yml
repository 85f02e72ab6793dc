# Baselines take their published settings.
preset: paper
