import sys

import click

from dsh_health.base.language import say
from dsh_health.bundle import NAME, PACKAGE
from dsh_health.bundle.install import Profile
from dsh_health.cli.plumbing import emit, examples, language_option, note

_profile_option = click.option("--profile", default="web", metavar="NAME", help=say("DSH's profile.  [default: web]"))
_dsh_option = click.option(
    "--dsh",
    default="dsh",
    metavar="PATH",
    help=say("DSH's executable.  [default: dsh]"),
)


@click.group(
    params=[language_option()],
    help=say("Show health inside DSH's web UI: a card after every turn, a Health panel and the Verdict settings page."),
    epilog=examples("dsh-health bundle install", "dsh-health bundle remove --profile web"),
)
def command() -> None:
    pass


@command.command(
    help=say("Install the plugin, or bring it up to date."),
    epilog=examples("dsh-health bundle install", "dsh-health bundle install --profile headless"),
)
@_profile_option
@_dsh_option
def install(profile: str, dsh: str) -> None:
    Profile(profile, dsh).install()
    emit(
        say(
            "Installed {name} in profile {profile}, with {executable}.\nRestart DSH if it is running.",
            name=NAME,
            profile=profile,
            executable=sys.executable,
        )
    )


@command.command(
    help=say("Remove the plugin. Sessions, rules and mirrors stay."),
    epilog=examples("dsh-health bundle remove"),
)
@_profile_option
@_dsh_option
def remove(profile: str, dsh: str) -> None:
    if Profile(profile, dsh).remove():
        emit(say("Removed {name} from profile {profile}.", name=NAME, profile=profile))
    else:
        emit(say("{name} is not installed in profile {profile}.", name=NAME, profile=profile))


@command.command(
    help=say("Print the folder of the installed copy, else our own."),
    epilog=examples("dsh-health bundle path"),
)
@_profile_option
def path(profile: str) -> None:
    copy = Profile(profile).copy()
    if copy is None:
        note(say("Profile {profile} has no copy. This is our own.", profile=profile))
    emit(str(copy or PACKAGE))
