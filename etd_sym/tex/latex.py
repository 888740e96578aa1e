"""The commands that LaTeX and its common packages have before an author defines any."""

import re


def commands(names: str, prefix: str = "\\") -> frozenset[str]:
    return frozenset(prefix + name for name in names.split())


GREEK_CAPITALS = tuple(re.findall(r"\S+", r"\Gamma \Delta \Theta \Lambda \Xi \Pi \Sigma \Upsilon \Phi \Psi \Omega"))

DISPLAYS = ("equation", "align", "flalign", "gather", "multline", "eqnarray", "displaymath", "dmath")
DISPLAYS_WITH_ARGUMENT = ("alignat", "xalignat", "xxalignat", "IEEEeqnarray", "empheq")
MATH_ENVIRONMENTS = (*DISPLAYS, *DISPLAYS_WITH_ARGUMENT, "math")

ONLY_IN_MATH = frozenset(GREEK_CAPITALS) | commands(
    """alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi varpi rho varrho
    sigma varsigma tau upsilon phi varphi chi psi omega aleph ell hbar imath jmath wp Re Im partial infty prime emptyset
    nabla surd top bot angle triangle forall exists neg lnot flat natural sharp clubsuit diamondsuit heartsuit spadesuit
    arccos arcsin arctan arg cos cosh cot coth csc deg det dim exp gcd hom inf ker lg lim liminf limsup ln log max min
    Pr sec sin sinh sup tan tanh bmod pmod sum prod coprod int intop oint ointop smallint bigcap bigcup bigodot bigoplus
    bigotimes bigsqcup biguplus bigvee bigwedge amalg ast bigcirc bigtriangledown bigtriangleup bullet cap cdot cdotp
    circ cup dagger ddagger diamond div land lor mp odot ominus oplus oslash otimes pm setminus sqcap sqcup star times
    triangleleft triangleright uplus vee wedge wr approx asymp bowtie cong dashv doteq equiv frown ge geq gg in le leq
    ll mid models ne neq ni not notin owns parallel perp prec preceq propto sim simeq smile sqsubseteq sqsupseteq subset
    subseteq succ succeq supset supseteq vdash to gets iff mapsto longmapsto leftarrow rightarrow leftrightarrow
    Leftarrow Rightarrow Leftrightarrow longleftarrow longrightarrow longleftrightarrow Longleftarrow Longrightarrow
    Longleftrightarrow uparrow downarrow updownarrow Uparrow Downarrow Updownarrow nearrow nwarrow searrow swarrow
    hookleftarrow hookrightarrow leftharpoondown leftharpoonup rightharpoondown rightharpoonup rightleftharpoons
    langle rangle lceil rceil lfloor rfloor lgroup rgroup lmoustache rmoustache vert Vert arrowvert Arrowvert bracevert
    backslash left right middle big Big bigg Bigg bigl Bigl biggl Biggl bigr Bigr biggr Biggr bigm Bigm biggm Biggm
    acute bar breve check ddot dot grave hat mathring tilde vec widehat widetilde overline overbrace underbrace
    overleftarrow overrightarrow frac sqrt root over atop above choose brace brack stackrel buildrel colon cdots ddots
    ldotp mathbf mathcal mathit mathnormal mathrm mathsf mathtt mathbin mathclose mathinner mathop mathopen mathord
    mathpunct mathrel mathchoice mathpalette displaystyle textstyle scriptstyle scriptscriptstyle limits nolimits
    mkern mskip sb sp"""
)
# Accents, letters and signs, whose short names authors like to take for their own symbols.
_TEXT_SYMBOLS = commands(
    """a b c d H i j k l L o O P r S t u v aa AA ae AE dh DH dj DJ ij IJ ng NG oe OE ss SS th TH dag ddag dots ldots
    vdots lq rq lbrace rbrace lbrack rbrack pounds copyright Box Diamond Join leadsto lhd rhd unlhd unrhd mho sqsubset
    sqsupset bf cal em it mit rm sc sf sl tt accent active and arraystretch box char copy count cr day dimen dp empty
    end eqno fam fill font ht index insert item jot kern kill leqno line long loop lower mag mark month null number
    omit or outer output par penalty put raise read relax repeat rule show skew skip space span special stop stretch
    string symbol the time value vector wd write year matrix pmatrix cases array | , ; : ! > { } # $ % & _ ' ` ^ " ~ = .
    """
)
SYMBOLS = ONLY_IN_MATH | _TEXT_SYMBOLS

# These set their arguments in place, in a group, or have none. They load nothing, and define no symbol.
STRUCTURE = commands(
    r"""\ [ ] ( ) begin end documentclass usepackage input include label ref pageref cite nocite nonumber caption
    section subsection subsubsection paragraph subparagraph part appendix maketitle item par noindent indent newline
    newpage clearpage linebreak pagebreak smallskip medskip bigskip hspace vspace hfill vfill quad qquad enspace
    thinspace centering raggedright raggedleft centerline emph underline textbf textit textmd textnormal textrm textsc
    textsf textsl texttt textup textsuperscript textsubscript bfseries itshape mdseries normalfont rmfamily scshape
    sffamily slshape ttfamily upshape boldmath unboldmath tiny scriptsize footnotesize small normalsize large Large
    LARGE huge Huge selectfont mbox makebox fbox framebox parbox raisebox hbox vbox vtop llap rlap smash multicolumn
    hline cline strut mathstrut allowbreak nobreak sloppy protect ensuremath setlength addtolength settowidth newlength
    setcounter addtocounter stepcounter refstepcounter newcounter newtheorem pagestyle thispagestyle bibliography
    bibliographystyle bibitem makeatletter makeatother equation endequation eqnarray endeqnarray displaymath math
    enddisplaymath lefteqn today TeX LaTeX ignorespaces leavevmode"""
)
# These show their arguments somewhere else, or nowhere.
ASIDES = commands(
    """footnote footnotetext marginpar thanks title author date index glossary phantom hphantom vphantom markboth
    markright addcontentsline addtocontents typeout message sbox savebox"""
)
KERNEL = SYMBOLS | STRUCTURE | ASIDES

_AMSFONTS = commands(
    """mathbb mathfrak Bbb bold frak checkmark circledR maltese yen square lozenge llcorner lrcorner ulcorner urcorner
    dasharrow dashleftarrow dashrightarrow rightsquigarrow trianglelefteq trianglerighteq vartriangleleft
    vartriangleright"""
)
PACKAGES = {
    "amsmath": commands(
        """And Acute Bar Breve Check Ddot Dot Grave Hat Tilde Vec binom dbinom tbinom boldsymbol pmb boxed cfrac dfrac
        tfrac genfrac dddot ddddot dotsb dotsc dotsi dotsm dotso hdots eqref iint iiint iiiint idotsint implies
        impliedby injlim projlim intertext lvert rvert lVert rVert mod pod mspace notag tag operatorname overset
        underset overunderset overleftrightarrow underleftarrow underrightarrow shoveleft shoveright sideset substack
        text varGamma varDelta varTheta varLambda varXi varPi varSigma varUpsilon varPhi varPsi varOmega varliminf
        varlimsup xleftarrow xrightarrow displaybreak align gather multline split bmatrix vmatrix Vmatrix"""
    ),
    "amsfonts": _AMSFONTS,
    "amssymb": _AMSFONTS
    | commands(
        """Bbbk Bumpeq Cap Cup Doteq Finv Game Lleftarrow Lsh Rrightarrow Rsh Subset Supset Vdash Vvdash approxeq
        backepsilon backprime backsim backsimeq barwedge because beth between bigstar blacklozenge blacksquare
        blacktriangle blacktriangledown blacktriangleleft blacktriangleright boxdot boxminus boxplus boxtimes bumpeq
        centerdot circeq circlearrowleft circlearrowright circledS circledast circledcirc circleddash complement
        curlyeqprec curlyeqsucc curlyvee curlywedge curvearrowleft curvearrowright daleth diagdown diagup digamma
        divideontimes doteqdot dotplus doublebarwedge doublecap doublecup downdownarrows downharpoonleft
        downharpoonright eqcirc eqsim eqslantgtr eqslantless eth fallingdotseq geqq geqslant ggg gggtr gimel gnapprox
        gneq gneqq gnsim gtrapprox gtrdot gtreqless gtreqqless gtrless gtrsim gvertneqq hslash intercal leftarrowtail
        leftleftarrows leftrightarrows leftrightharpoons leftrightsquigarrow leftthreetimes leqq leqslant lessapprox
        lessdot lesseqgtr lesseqqgtr lessgtr lesssim lll llless lnapprox lneq lneqq lnsim looparrowleft
        looparrowright ltimes lvertneqq measuredangle multimap nLeftarrow nLeftrightarrow nRightarrow nVDash nVdash
        ncong nexists ngeq ngeqq ngeqslant ngtr nleftarrow nleftrightarrow nleq nleqq nleqslant nless nmid nparallel
        nprec npreceq nrightarrow nshortmid nshortparallel nsim nsubseteq nsubseteqq nsucc nsucceq nsupseteq
        nsupseteqq ntriangleleft ntrianglelefteq ntriangleright ntrianglerighteq nvDash nvdash pitchfork precapprox
        preccurlyeq precnapprox precneqq precnsim precsim restriction rightarrowtail rightleftarrows rightrightarrows
        rightthreetimes risingdotseq rtimes shortmid shortparallel smallfrown smallsetminus smallsmile sphericalangle
        subseteqq subsetneq subsetneqq succapprox succcurlyeq succnapprox succneqq succnsim succsim supseteqq
        supsetneq supsetneqq therefore thickapprox thicksim triangledown triangleq twoheadleftarrow twoheadrightarrow
        upharpoonleft upharpoonright upuparrows vDash varkappa varnothing varpropto varsubsetneq varsubsetneqq
        varsupsetneq varsupsetneqq vartriangle veebar"""
    ),
    "amsthm": commands("qed qedhere qedsymbol proof"),
    "mathtools": commands(
        """coloneq coloneqq Coloneqq eqcolon eqqcolon dblcolon vcentcolon lparen rparen mathclap mathllap mathrlap
        cramped prescript overbracket underbracket shortintertext splitfrac smashoperator MoveEqLeft Aboxed xmapsto
        xLeftarrow xRightarrow xLeftrightarrow xleftrightarrow bigtimes"""
    ),
    "bm": commands("bm hm"),
    "bbm": commands("mathbbm"),
    "dsfont": commands("mathds"),
    "mathrsfs": commands("mathscr"),
    "nicefrac": commands("nicefrac"),
    "cancel": commands("cancel bcancel xcancel cancelto"),
    "stmaryrd": commands("llbracket rrbracket"),
    "braket": commands("bra ket braket set Bra Ket Braket Set"),
    "gensymb": commands("degree celsius micro ohm"),
    "siunitx": commands("num si SI unit qty ang"),
    "commath": commands("abs norm dif Dif od pd md del cbr sbr set eval envert enVert intoo intcc intoc intco"),
    "physics": commands(
        """abs norm qty pqty bqty vqty Bqty eval order comm acomm pb vb va vu vdot cross cp grad curl laplacian tr Tr
        trace Trace rank erf Res pv PV real imaginary dd dv pdv var fdv bra ket braket ketbra ip op dyad ev expval mel
        innerproduct outerproduct mqty pmqty bmqty vmqty imat dmat qq qc"""
    ),
}
ALSO_LOADED = {
    **dict.fromkeys(["mathtools", "physics", "commath", "empheq"], ("amsmath",)),
    **dict.fromkeys(["amsart", "amsbook", "amsproc"], ("amsmath", "amsfonts", "amsthm")),
    "amssymb": ("amsfonts",),
}
# Any class or package may load these without our seeing it, apart from those that are known to be modest.
OFTEN_LOADED_BY_OTHERS = ("amsmath", "amsfonts", "amssymb")
MODEST = commands(
    """article report book subfiles import ifthen etoolbox xspace color xcolor graphics graphicx geometry inputenc
    fontenc babel url hyperref natbib booktabs microtype enumitem""",
    prefix="",
).union(PACKAGES)
