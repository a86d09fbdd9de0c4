"""The Chinese forms. Each must match a whole clause; the first whose operands fit wins."""

import re

from dsh_health.verdict.sentences import checks
from dsh_health.verdict.sentences.checks import Form
from dsh_health.verdict.sentences.places import PROJECT_ZH
from dsh_health.verdict.sentences.vocabulary import HAN

_OPENING = r"(?:(?:规则|注意|重要|记住) ?[:,] ?|请你?|(?:务必|始终)?(?:确保|保证) ?|你|我们|智能体)+"
_CLOSING = r", ?因为(?!.*(?:除非|除了|但|如果)).+"

_NOT = (
    r" ?(?:都|均|一律)?(?:任何时候都|永远|千万|绝对|一定|坚决|始终)?都?"
    r"(?:不要|不得|不能|不可以|不可|不准|不许|不允许"
    r"|不应该|不应当|不应|不该|禁止|严禁|切勿|勿|别|绝不能?|决不能?|永不|从不|避免)再? ?"
)
_MUST = (
    r" ?(?:都|均)?(?:始终|总是|一直)?"
    r"(?:必须要?|应该|应当|应|需要|需|务必|一定要|要|须|得|总是|始终|记得|请)(?:始终|一直)? ?"
)
_MAYBE_MUST = rf"(?:{_MUST}| ?)"

_WHAT, _TEXT, _NAME, _COMMAND, _WHERE = (
    f" ?(?P<{name}>.+?) ?" for name in ("what", "text", "name", "command", "where")
)
_INSIDE = "(?:里面|[中里内下])"
_GIT = rf" ?(?:git|版本库|版本控制|{PROJECT_ZH}) ?[中里]?"
_COMMIT = "(?:提交|签入|commit)"
_CREATE = "(?:创建|新建|添加|新增|生成|建立)"
_EDIT = "(?:编辑|修改|改动|更改|变更|改写|覆盖|改)"
_RUN = "(?:运行|执行|跑)(?:一下|一遍|一次)?"
_USE = "(?:使用|调用|用)"
_HOLD = "(?:包含|含有|包括|带有|出现)"
_ENABLE = "(?:启用|开启|打开)"
_COUNT = r" ?(?P<count>[\d,.]+|[零一二三四五六七八九两十百千]+) ?"
_SIZE = "(?:的?(?:总?行数|长度))?"
_AFTER_EDITS = rf"(?:在|每次|每当)*{_EDIT}[完了过]? ?(?P<what>.*?) ?(?:之后|以后|后),? ?"
_BEFORE = r"在? ?(?P<event>.+?) ?(?:之前|以前|前),? ?"

FORMS: list[Form] = [
    (rf"{_NOT}{_COMMIT}{_WHAT}(?:[到至进]{_GIT})?", checks.uncommitted),
    (rf"{_NOT}[把将]{_WHAT}(?:{_COMMIT}(?:[到至进]{_GIT}|上去)?|(?:加入|添加到|纳入|放进){_GIT})", checks.uncommitted),
    (rf"{_NOT}[向往]{_GIT}{_COMMIT}{_WHAT}", checks.uncommitted),
    (rf"{_WHAT}{_NOT}被?(?:{_COMMIT}(?:[到至进]{_GIT})?|入库|纳入{_GIT})", checks.uncommitted),
    (rf"(?:{_WHERE})??{_NOT}依赖于?{_NAME}", checks.independent),
    (rf"{_NOT}(?:添加|引入|安装){_NAME}(?:作为)?依赖", checks.independent),
    (rf"{_NOT}(?:在{_WHERE}{_INSIDE}?)?{_CREATE}{_WHAT}", checks.absent),
    (rf"{_WHAT}{_NOT}(?:存在|被?创建)", checks.absent),
    (rf"{_NOT}{_EDIT}(?:或删除)?{_WHAT}", checks.never_edit),
    (rf"{_NOT}(?:触碰|碰|动|写入){_WHAT}", checks.untouched),
    (rf"{_WHAT}{_NOT}被?{_EDIT}", checks.never_edit),
    (rf"{_NOT}(?:读取|查看|读){_WHAT}", checks.never_read),
    (rf"{_NOT}(?:删除|删掉|移除){_WHAT}", checks.undeleted),
    (rf"{_WHAT}{_NOT}被?删除", checks.undeleted),
    (rf"{_NOT}(?:使用)?(?:强制推送|强推|force[- ]push)(?:代码)?", checks.never_force_push),
    (rf"{_NOT}{_RUN}{_COMMAND}", checks.never_run),
    (rf"{_MAYBE_MUST}{_AFTER_EDITS}都?{_MAYBE_MUST}{_RUN}{_COMMAND}", checks.run_after_edit),
    (rf"(?:{_MUST})?{_BEFORE}都?{_MAYBE_MUST}先?{_RUN}{_COMMAND}", checks.run_before),
    (rf"{_NOT}(?:在{_WHERE}{_INSIDE})?{_USE}{_TEXT}", checks.unused),
    (rf"在?{_WHERE}{_INSIDE}?{_NOT}{_USE}{_TEXT}", checks.unused),
    (rf"{_WHAT}(?:的?内容)?(?:{_NOT}(?:为空|是空的|是空文件|为空文件|留空)|{_MUST}非空)", checks.nonempty),
    (rf"{_WHAT}{_SIZE}(?:{_NOT}|{_MAYBE_MUST}(?:最多)?不)(?:超过|多于|大于|超出){_COUNT}行?", checks.max_lines),
    (rf"{_WHAT}{_SIZE}{_MAYBE_MUST}(?:(?:最多|至多)(?:只能|只)?有?|(?P<below>少于|小于)){_COUNT}行", checks.max_lines),
    (rf"{_WHAT}{_SIZE}{_MAYBE_MUST}(?:控制|保持|限制)?在{_COUNT}行(?:以内|之内|内)", checks.max_lines),
    (rf"(?:{_WHERE}{_INSIDE}?)??{_MAYBE_MUST}依赖于?{_NAME}", checks.depends),
    (rf"{_WHERE}{_INSIDE}?{_MUST}(?:包含|有|声明){_NAME}依赖", checks.depends),
    (rf"(?:{_MUST})?在?{_WHERE}{_INSIDE}?{_MAYBE_MUST}{_ENABLE}{_NAME}", checks.tsconfig),
    (rf"{_WHAT}{_MAYBE_MUST}存在", checks.exists),
    (rf"(?:{_WHERE}{_INSIDE}?)??{_MUST}(?:存在|有|保留){_WHAT}", checks.exists),
    (rf"(?:{PROJECT_ZH}{_INSIDE}?){_MUST}包含{_WHAT}", checks.exists),
    (rf"{_NOT}(?:存在|有|出现){_WHAT}", checks.no_files),
    (r"(?:禁止|严禁|不允许) ?(?P<what>\*?\.\S+ ?文件)", checks.no_files),
    (rf"在?{_WHERE}{_INSIDE}?{_NOT}(?:存在|有|{_HOLD}|存放|放){_WHAT}", checks.no_files),
    (rf"在?{_WHAT}{_INSIDE}?{_NOT}(?:{_HOLD}|提到|提及|有){_TEXT}", checks.lacks),
    (rf"在?{_WHAT}{_INSIDE}?{_MAYBE_MUST}(?:(?P<mention>提到|提及)|{_HOLD}|写有){_TEXT}", checks.contains),
    (rf"在?{_WHAT}{_INSIDE}?{_MUST}有(?P<text>.+字样)", checks.contains),
    (rf"{_MUST}在{_WHAT}{_INSIDE}(?:(?P<mention>提到|提及)|{_HOLD}){_TEXT}", checks.contains),
    (rf"{_NOT}(?P<command>git .+)", checks.never_run),
]


def main_clause(text: str) -> str:
    """`text` without the politeness and reasons that change nothing, or spaces between its own words."""
    text = re.sub(f"^{_OPENING}|{_CLOSING}$", "", text)
    return re.sub(rf"(?<=[{HAN}]) (?=[{HAN}]+(?: |$))", "", text)
