import sys

import click

from dsh_health.base.language import say
from dsh_health.bundle import NAME, PACKAGE
from dsh_health.bundle.install import Profile
from dsh_health.cli.plumbing import emit, examples, language_option, note

_profile_option = click.option(
    "--profile", default="web", metavar="NAME", help=say("DSH's profile.  [default: web]", "DSH 配置档。  [默认：web]")
)
_dsh_option = click.option(
    "--dsh",
    default="dsh",
    metavar="PATH",
    help=say("DSH's executable.  [default: dsh]", "DSH 可执行文件。  [默认：dsh]"),
)


@click.group(
    params=[language_option()],
    help=say(
        "Show health inside DSH's web UI: a card after every turn, a Health panel and the Verdict settings page.",
        "在 DSH 网页界面中显示健康状况：每轮结束后的卡片、健康面板和 Verdict 设置页。",
    ),
    epilog=examples("dsh-health bundle install", "dsh-health bundle remove --profile web"),
)
def command() -> None:
    pass


@command.command(
    help=say("Install the plugin, or bring it up to date.", "安装插件，或将其更新到当前版本。"),
    epilog=examples("dsh-health bundle install", "dsh-health bundle install --profile headless"),
)
@_profile_option
@_dsh_option
def install(profile: str, dsh: str) -> None:
    Profile(profile, dsh).install()
    emit(
        say(
            f"Installed {NAME} in profile {profile}, with {sys.executable}.\nRestart DSH if it is running.",
            f"已将 {NAME} 安装到配置档 {profile}，使用 {sys.executable}。\n如果 DSH 正在运行，请重启。",
        )
    )


@command.command(
    help=say("Remove the plugin. Sessions, rules and mirrors stay.", "移除插件。会话、规则和镜像会保留。"),
    epilog=examples("dsh-health bundle remove"),
)
@_profile_option
@_dsh_option
def remove(profile: str, dsh: str) -> None:
    if Profile(profile, dsh).remove():
        emit(say(f"Removed {NAME} from profile {profile}.", f"已从配置档 {profile} 移除 {NAME}。"))
    else:
        emit(say(f"{NAME} is not installed in profile {profile}.", f"配置档 {profile} 中未安装 {NAME}。"))


@command.command(
    help=say("Print the folder of the installed copy, else our own.", "输出已安装副本的目录；未安装时输出自带的目录。"),
    epilog=examples("dsh-health bundle path"),
)
@_profile_option
def path(profile: str) -> None:
    copy = Profile(profile).copy()
    if copy is None:
        note(say(f"Profile {profile} has no copy. This is our own.", f"配置档 {profile} 没有副本，以下是自带的目录。"))
    emit(str(copy or PACKAGE))
