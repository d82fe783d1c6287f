"""Public maps at 0.5 m cells and no clearance"""

from rl_robot import solve
from support.maps import public_routes, route_settings
from support.measures import connected_share


def rows():
    yield "Map", "Radius, m", "States", "Floor connected", "Route, m", "At pixel level, m"
    for name, route in public_routes().items():
        solved = solve(**route_settings(name), clearance=0)
        share = connected_share(solved.world, float(route["robot_radius"]))
        lengths = solved.optimal_steps / 2, route["metres"]
        yield name, route["robot_radius"], len(solved.q), f"{share:.1%}", *lengths
