"""Prompts in which a person says that the work is not right, in English or Chinese."""

import re
from enum import IntEnum
from functools import cache

from dsh_health.base.sieve import matching


class Complaint(IntEnum):
    NONE = 0
    BROKEN = 1  # it does not work
    STILL = 2  # it still does not, so this was said or tried before


_FAULT = (
    r"broken|fail\w*|wrong|missing|crash\w*|blank|empty|stuck|hang\w*|freez\w*|frozen|errors?|bugs?|bugg\w+|issues?"
    r"|problems?|exceptions?|[45]0\d|red|throws?|times? out|timing out"
)
_STILL_IN_CHINESE = "还是|仍然|仍旧|依然|依旧|照样"
_CLAUSE_END = r"(?<=[?？])|[，。！；,;!\n]|\.(?:\s|$)|(?<=[一-鿿])\s+(?=[一-鿿])"
# A condition, an order, a wish or an open question, in the words of a complaint. 还是 is also "or" and "had better".
_NO_REPORT = rf"""(?ix)
    \b(?:if|unless|whether|in\ case|make\ sure|ensure|so\ that|needed)\b
  | ^\W*(?:(?:please|and|but|also|now)\ )*(?:do\ not|don['’]?t(?!\ see)|never|check|fix|run|add|handle|keep)\b
  | ^\W*(?:is|are|does|do|can|will)\ .*\?|\bstill\ (?:do\ not|don['’]?t)\ (?:want|need)
  | ^(?!.*(?:为什么|为啥|怎么|咋))(?:.*吗[?？]?$|.*(?<![但可于就总倒])是.{{1,12}}还是)
  | (.)[不没]\1|是否|如果|要是|假如|万一|的话|就(?:行|好|算了|可以)|确保|保证
  | 防止|避免|以免|默认不|保持|不要|(?:不|没有?)再?(?:报错|卡)了
  | (?:{_STILL_IN_CHINESE})(?:(?![不没]).*(?:吧|比较好|更好|好了|好些)$|先|用(?!不)|按(?![钮键不了])
      |[改换做写](?![不了])|[把要得想请让由叫]|算了|继续|直接|使用|采用|保留|建议|希望|觉得
      |需要|应该|决定|选(?!不)|你|我|有必要|可以|能|不[用错必如]|没(?:问题|关系|必要)|挺|正常)
"""
_STILL = rf"""(?ix)
    \bstill\b(?!\ (?:need|want|have\ to|think|like|prefer|should|must|keep|works\b|working\b|pass))
      .{{0,32}}?(?:\b(?:not|no|nothing|cannot|cant|wont|doesnt|isnt|dont|same|old|there|here|happen\w*|{_FAULT})\b|n['’]t)
  | \bstill\ (?:see|get|show|say)|\bkeeps\ (?:{_FAULT})\b
  | \b(?:{_FAULT})\b.{{0,20}}\b(?:still|again|persists?|remains?|is\ back)\b
  | \bsame\ (?:error|problem|issue|bug|failure|crash)|^same\ (?:thing|result|as\ before)
  | \b(?:nothing|no)\ (?:has\ )?(?:changed?|difference|luck)\b
  | (?:\bnot|n['’]?t)\ (?:been\ )?(?:fix(?:ed)?|help(?:ed)?|solved?)(?:\ (?:it|that|anything|yet|the\ \w+))?\ ?$
  | (?:\bnot|n['’]?t)\ work\w*\ (?:either|again)|\bi\ (?:already|just)\ (?:told|said)|\bhow\ many\ times\ (?:do|must)\ i
  | ^(?:[那这它但可是]|现在|结果|好像)*(?:{_STILL_IN_CHINESE})
  | (?:怎么|为什么|为啥|咋|[了后但]).{{0,6}}(?:{_STILL_IN_CHINESE})
  | (?:{_STILL_IN_CHINESE}|仍).{{0,8}}?
      (?:不(?![用要是错必如同])|没(?!问题|关系|必要)|无法|未能|问题|错|失败|一样|同样|老样子|原来|之前
      |[这那]样|存在|[很太会]|提示|空[的白]|[白黑]屏|乱|卡(?!片)|崩|闪|超时|旧|异常|error|bug|[45]0\d)
  | 还(?:没有?(?:好|修|解决|生效|出来|显示|成功|改|[啊呀]?$)|不(?:行|对|能|可以)|有(?:问题|错|bug)|报错|在[啊呀]?$)
  | 又(?:[报出]错|出问题|失败|不(?:行|对|能|见)|[坏崩挂卡断错]|没(?:了|反应)|来了|把自己)|也(?:不行|没用)
  | (?:问题|错误|bug)(?:依旧|依然|还在|仍)|没有?(?:任何|什么|啥)?(?:变化|改变|改善|区别|解决|修好|修复|改好)|根本没
  | (?:一样|同样|相同)的(?:问题|错误|报错)|^[跟和](?:之前|刚才|原来|上次)一样[啊呀]?$|(?:说|讲)了(?:多少|好几|几)[遍次]
"""
_BROKEN = r"""(?ix)
    (?:\bnot|n['’]?t|\bno\ longer|\bstopped)\ (?:work|load|show|start|open|appear|render|respond
      |there\b|right\b|what\ i)
  | \b(?:is|are|it['’]?s|now|you)\ (?:broken?|wrong|missing|gone|blank)\b
  | \bnothing\ (?:happen|show|appear)
  | \bit\ (?:fails|failed|crash|hangs)|\b(?:can['’]?t|cannot|don['’]?t)\ see\b
  | \b(?:got|get|getting)\ (?:an|this|the)\ error|^(?:uncaught\ )?\w*error:|^failed\ to\b
  | 不行(?!就)|不对(?![外称齐应])|不好使|不生效|不显示|不见了|不能用|不起作用|不工作|不正常
  | [用动点存载启装行录]不了|打不开|[看找听搜收]不[到见]|[起出]不[来去]|不出[来去]|连不上|进不去
  | [白黑]屏|闪退|[崩挂乱坏]了|卡[住死]|一直(?:转|卡|在加载)|不是(?:这个意思|我要的)|显示不全
  | 没有?(?:反应|效果|生效|显示|出现|看到|找到|成功|声音)
  | (?:没用|^没有|无效|失败|(?<!没)有(?:问题|bug))[啊呀]?$
  | [报出]错[了啊：:]|(?<![不没有])报错$|^报错|错了|失败了|^.{0,6}无法
"""


def complaints_in(prompts: list[bytes]) -> dict[int, Complaint]:
    """By position. Most prompts match neither pattern anywhere, and are spared the work on clauses."""
    suspects = matching(_anywhere(), prompts) if prompts else ()
    clauses = {at: re.split(_CLAUSE_END, prompts[at].decode(errors="replace").strip()) for at in suspects}
    return {at: max(map(_complaint_in_clause, its)) for at, its in clauses.items()}


@cache
def _anywhere() -> str:
    """Both patterns for RE2, less their anchors and lookarounds, so that they match at least what they do."""
    narrowing = r"\(\?ix\)|(?<!\\)\s|\(\?<?!(?:[^()]|\([^()]*\))*\)|[$^]"
    return "(?i)" + re.sub(narrowing, "", f"{_STILL}|{_BROKEN}")


def _complaint_in_clause(clause: str) -> Complaint:
    clause = clause.strip()
    is_still = re.search(_STILL, clause)
    if not (is_still or re.search(_BROKEN, clause)) or re.search(_NO_REPORT, clause):
        return Complaint.NONE
    return Complaint.STILL if is_still else Complaint.BROKEN
