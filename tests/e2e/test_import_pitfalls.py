"""Moves that refactoring tools are known to get wrong. Other programs judge the results."""

import subprocess
import sys

from tests.support import refused
from tests.support.typescript import tsc


def run(project, *command):
    done = subprocess.run(command, cwd=project.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def python_output(project):
    run(project, sys.executable, "-m", "pyflakes", ".")
    return run(project, sys.executable, "-B", "main.py")


def typescript_output(project):
    built = project.root.parent / "built"
    flags = ["--strict", "--module", "commonjs", "--outDir", built]
    checked = tsc(project.root, *flags, *project.root.glob("*.ts"))
    assert checked.returncode == 0, checked.stdout
    return run(project, "node", built / "main.js")


async def move(agent, file, symbol, to):
    place = {"file": to, "at": "end"}
    reply = await agent.move(file, {"symbol": symbol}, to=place, create=True, imports=True)
    assert reply["left"] == []


async def test_an_import_inside_a_function_stays_there(project, agent):
    head = "HOST = 'Ada'\n\n\ndef everyone():\n"
    project.fill(
        {
            "lists/__init__.py": "",
            "guests.py": "from party import HOST\n\nNAMES = [HOST, 'Bo']\n",
            "party.py": f"{head}    import guests\n    return guests.NAMES\n",
            "main.py": "from party import everyone\n\nprint(*everyone())\n",
        }
    )
    await agent.call("move", file="guests.py", to={"file": "lists/guests.py"}, imports=True)
    assert project.text("party.py").startswith(f"{head}    ")
    assert python_output(project) == "Ada Bo\n"


async def test_a_module_s_alias_stays_while_it_is_used(project, agent):
    imports = "from car import body\nfrom car import motor as engine\n\n"
    project.fill(
        {
            "car/__init__.py": "",
            "car/motor.py": "WHEELS = 4\n\n\ndef fuel():\n    return 'diesel'\n",
            "car/body.py": "DOORS = 5\n",
            "main.py": f"{imports}print(engine.fuel(), engine.WHEELS, body.DOORS)\n",
        }
    )
    await move(agent, "car/motor.py", "WHEELS", "car/body.py")
    assert project.text("main.py") == f"{imports}print(engine.fuel(), body.WHEELS, body.DOORS)\n"
    assert python_output(project) == "diesel 4 5\n"


async def test_a_name_for_annotations_is_imported_as_a_type(project, agent):
    project.fill(
        {
            "zoo/__init__.py": "",
            "zoo/pets.py": "from __future__ import annotations\n\nimport string\n\n\n"
            "def tag(pet: Pet) -> str:\n    return string.capwords(pet.kind)\n\n\n"
            "class Pet:\n    kind = 'cat'\n\n"
            "    def __repr__(self) -> str:\n        return tag(self)\n",
            "main.py": "from zoo.pets import Pet, tag\n\nprint(Pet(), tag(Pet()))\n",
        }
    )
    await move(agent, "zoo/pets.py", "tag", "zoo/tags.py")
    assert "if TYPE_CHECKING:" in project.text("zoo/tags.py")
    assert "import string" in project.text("zoo/tags.py")
    assert "import string" not in project.text("zoo/pets.py")
    assert python_output(project) == "Cat Cat\n"


async def test_a_cycle_that_would_fail_is_refused_with_what_else_to_move(project, agent):
    before = project.fill(
        {
            "week.py": "DAYS = 7\n\n\ndef hours():\n    return DAYS * 24\n\n\nHOURS = hours()\n",
            "main.py": "from week import HOURS\n\nprint(HOURS)\n",
        }
    )
    error = await refused("import_cycle", move(agent, "week.py", "hours", "clock.py"))
    assert error["also_move"] == ["DAYS"]
    assert project.snapshot() == before


async def test_a_barrel_goes_on_exporting_the_name(project, agent):
    main = "import { east, west } from './index';\n\nconsole.log(east, west);\n"
    project.fill(
        {
            "compass.ts": "export const east = 90;\n\nexport const west = 270;\n",
            "index.ts": "export { east, west } from './compass';\n",
            "main.ts": main,
        }
    )
    await move(agent, "compass.ts", "west", "sunset.ts")
    assert project.text("main.ts") == main
    assert "export { west } from './sunset';" in project.text("index.ts")
    assert typescript_output(project) == "90 270\n"


async def test_the_destination_does_not_import_from_itself(project, agent):
    project.fill(
        {
            "suit.ts": "export type Suit = 'clubs' | 'hearts';\n",
            "deck.ts": "import type { Suit } from './suit';\n\nexport const cards = 52;\n\n"
            "export function trumps(): Suit {\n  return 'clubs';\n}\n",
            "main.ts": "import { cards, trumps } from './deck';\n\nconsole.log(cards, trumps());\n",
        }
    )
    await move(agent, "deck.ts", "trumps", "suit.ts")
    assert "import" not in project.text("suit.ts") + project.text("deck.ts")
    assert typescript_output(project) == "52 clubs\n"
