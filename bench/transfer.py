"""Ranking sources for held-out Pac-Man tasks, from 192 x 192 jumpstarts over 20 seeds"""

import time

from rl_robot import transfer


def rows():
    yield "Ranking", "Normalised DCG", "Behind the learned one", "Jumpstart forgone"
    began = time.perf_counter()
    for row in transfer("pacman").summary:
        figures = ("ndcg", ".3f"), ("behind_learned", ".3f"), ("jumpstart_forgone", ".0f")
        yield (
            row["ranking"],
            *(
                f"{row[name]:{form}} ({row[name + '_low']:{form}} to {row[name + '_high']:{form}})"
                for name, form in figures
            ),
        )
    yield "The whole study, in minutes", f"{(time.perf_counter() - began) / 60:.1f}", "", ""
