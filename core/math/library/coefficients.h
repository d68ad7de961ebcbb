/* Written by fit.py, which says what each polynomial approximates. */
#ifndef LOCKSTEP_MATH_COEFFICIENTS_H
#define LOCKSTEP_MATH_COEFFICIENTS_H

#include "pair.h"

#if IS_FLOAT

static const real LOG2_10 = 0x1.a934fp+1f;
static const real SQRT_HALF = 0x1.6a09e6p-1f;
static const struct pair LN2 = {0x1.62e43p-1f, -0x1.05c61p-29f};
static const struct pair LOG2_E = {0x1.715476p+0f, 0x1.4ae0cp-26f};
static const struct pair LOG10_E = {0x1.bcb7b2p-2f, -0x1.5b235ep-27f};
static const struct pair HALF_PI = {0x1.921fb6p+0f, -0x1.777a5cp-25f};
/* The high part's product with any exponent is exact. */
static const struct pair SHORT_LN2 = {0x1.62e4p-1f, 0x1.7f7d1cp-20f};
static const struct pair SHORT_LOG10_2 = {0x1.344p-2f, 0x1.3509f8p-18f};
/* Sums that give pi / 2. All parts are positive, which keeps the sign of a zero. */
static const real half_pi_parts[] = {0x1.921fb4p+0f, 0x1.4442dp-24f, 0x1.846988p-48f};
static const real short_half_pi_parts[] = {0x1.92p+0f, 0x1.fb4p-12f, 0x1.444p-24f, 0x1.68cp-39f,
                                           0x1.1a6262p-54f};
/* Error 2^-23.3. */
static const real exp_terms[] = {0x1.fffff6p-1f, 0x1.fffdbep-2f, 0x1.555a94p-3f, 0x1.573cdcp-5f,
                                 0x1.0f94dap-7f};
/* Error 2^-27.8. */
static const real exp2_terms[] = {0x1.62e43p-1f,  0x1.ebfbd8p-3f,  0x1.c6af76p-5f,
                                  0x1.3b3006p-7f, 0x1.5f0b98p-10f, 0x1.4005a8p-13f};
/* Error 2^-23.3. */
static const real exp10_terms[] = {0x1.26bb16p+1f, 0x1.5350dp+1f, 0x1.04743ep+1f, 0x1.2d8242p+0f,
                                   0x1.12bc5cp-1f};
/* Error 2^-26.1. */
static const real expm1_terms[] = {0x1.fffffep-2f, 0x1.5554aep-3f, 0x1.555722p-5f, 0x1.12294ep-7f,
                                   0x1.6b66cap-10f};
/* Error 2^-34.1. */
static const real sinh_terms[] = {0x1.555556p-3f, 0x1.110fep-7f, 0x1.a2919cp-13f};
/* Error 2^-33.2. */
static const real cosh_terms[] = {0x1p-1f, 0x1.5554e4p-5f, 0x1.6d5138p-10f};
/* Error 2^-30.2. */
static const real atanh_terms[] = {0x1.55557ap-2f, 0x1.995edcp-3f, 0x1.31dfbp-3f};
/* Error 2^-22.4. */
static const real log_terms[] = {-0x1.00006cp-1f, 0x1.5558f4p-2f, -0x1.ff692ap-3f, 0x1.97b182p-3f,
                                 -0x1.612424p-3f, 0x1.4b5f7p-3f,  -0x1.9cf6dap-4f};
/* Error 2^-24.8. */
static const real log2_terms[] = {0x1.715476p+0f,  -0x1.715476p-1f, 0x1.ec7378p-2f,
                                  -0x1.7158d4p-2f, 0x1.26d89p-2f,   -0x1.e9f908p-3f,
                                  0x1.ba2b78p-3f,  -0x1.a480d2p-3f, 0x1.f73106p-4f};
/* Error 2^-24.4. */
static const real log10_terms[] = {0x1.bcb7bp-2f,  -0x1.bcb7bp-3f, 0x1.287ccep-3f,
                                   -0x1.bcbe5p-4f, 0x1.62ec72p-4f, -0x1.26d634p-4f,
                                   0x1.0ae488p-4f, -0x1.fcbdbp-5f, 0x1.2eac4ep-5f};
/* Error 2^-36.2. */
static const real pow_terms[] = {0x1.ec709ep-1f, 0x1.2776e8p-1f, 0x1.a5cb2ap-2f, 0x1.58fb86p-2f};
/* Error 2^-27.8. */
static const real sin_terms[] = {-0x1.555544p-3f, 0x1.1106bep-7f, -0x1.991774p-13f};
/* Error 2^-24.4. */
static const real cos_terms[] = {-0x1.ffffacp-2f, 0x1.553d32p-5f, -0x1.64158cp-10f};
/* Error 2^-25.3. */
static const real tan_terms[] = {0x1.5554c6p-2f, 0x1.113298p-3f, 0x1.b4eb82p-5f,
                                 0x1.94bd46p-6f, 0x1.5f1df6p-9f, 0x1.3c2994p-7f};
/* Error 2^-27.5. */
static const real asin_terms[] = {0x1.5555c8p-3f, 0x1.330246p-4f, 0x1.74722ep-5f, 0x1.8cada2p-6f,
                                  0x1.58f568p-5f};
/* Error 2^-25.7. */
static const real atan_terms[] = {-0x1.5554dcp-2f, 0x1.99785ep-3f, -0x1.230352p-3f, 0x1.b4974p-4f,
                                  -0x1.34a35ep-4f, 0x1.6030dap-5f, -0x1.09d252p-6f, 0x1.79e948p-9f};
/* Error 2^-27.7. */
static const real erf_terms[] = {0x1.06eba8p-3f, -0x1.81273ep-2f,  0x1.ce2cf8p-4f, -0x1.b7f90cp-6f,
                                 0x1.5405b2p-8f, -0x1.a3f702p-11f, 0x1.496a3ap-14f};
/* Error 2^-27.7. */
static const real erf_tail_terms[] = {-0x1.558eaep+1f, -0x1.e75318p+1f, -0x1.37640cp+0f,
                                      -0x1.ea486ap-5f, 0x1.d27b28p-7f,  -0x1.5685p-9f,
                                      0x1.1392b2p-12f};
/* Error 2^-26.5. */
static const real erfc_terms[] = {0x1.03148cp-2f,  -0x1.15c08ap-2f, -0x1.85a236p-3f, 0x1.09841p+0f,
                                  -0x1.e8857cp+0f, 0x1.17bef8p+1f,  -0x1.86179cp+0f, 0x1.4ee50ap-2f,
                                  0x1.081a16p-1f,  -0x1.8b0d86p-2f, -0x1.0f6fdp-2f};

#else

static const real LOG2_10 = 0x1.a934f0979a371p+1;
static const real SQRT_HALF = 0x1.6a09e667f3bcdp-1;
static const struct pair LN2 = {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56};
static const struct pair LOG2_E = {0x1.71547652b82fep+0, 0x1.777d0ffda0d24p-56};
static const struct pair LOG10_E = {0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57};
static const struct pair HALF_PI = {0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54};
/* The high part's product with any exponent is exact. */
static const struct pair SHORT_LN2 = {0x1.62e42fefa4p-1, -0x1.8432a1b0e2634p-43};
static const struct pair SHORT_LOG10_2 = {0x1.34413509f8p-2, -0x1.80433b83b532ap-44};
/* Sums that give pi / 2. All parts are positive, which keeps the sign of a zero. */
static const real half_pi_parts[] = {0x1.921fb54442d18p+0, 0x1.1a62633145c06p-54,
                                     0x1.c1cd129024e08p-107};
static const real short_half_pi_parts[] = {0x1.921fb544p+0, 0x1.0b4611a6p-34, 0x1.3198a2ep-69,
                                           0x1.b839a252049c1p-104};
/* Error 2^-56.3. */
static const real exp_terms[] = {0x1p+0,
                                 0x1.000000000000cp-1,
                                 0x1.5555555555512p-3,
                                 0x1.5555555550006p-5,
                                 0x1.1111111121d26p-7,
                                 0x1.6c16c185a83adp-10,
                                 0x1.a01a0149ad5adp-13,
                                 0x1.a0199698cfb78p-16,
                                 0x1.71dee06dbcf9dp-19,
                                 0x1.28b0437e9745dp-22,
                                 0x1.adeb4ac14afbep-26};
/* Error 2^-57.3. */
static const real exp2_terms[] = {
    0x1.62e42fefa39efp-1,  0x1.ebfbdff82c5a5p-3,  0x1.c6b08d704a11fp-5,  0x1.3b2ab6fb9ffc5p-7,
    0x1.5d87fe78a1dfdp-10, 0x1.4309130f183f3p-13, 0x1.ffcbfc554d46dp-17, 0x1.62bfc7038b5d1p-20,
    0x1.b52547b9fcb77p-24, 0x1.e61c5474929bap-28, 0x1.e93b05570c292p-32};
/* Error 2^-57.2. */
static const real exp10_terms[] = {
    0x1.26bb1bbb55516p+1, 0x1.53524c73cea78p+1,  0x1.0470591de2b48p+1, 0x1.2bd7609fd4d9fp+0,
    0x1.1429ffd21fb8ap-1, 0x1.a7ed70a24f48ap-3,  0x1.16e4deeb06efdp-4, 0x1.41165db2decf2p-6,
    0x1.4899e1799b934p-8, 0x1.2f752f5d59aedp-10, 0x1.f767b649a36bdp-13};
/* Error 2^-61.5. */
static const real expm1_terms[] = {0x1p-1,
                                   0x1.5555555555559p-3,
                                   0x1.555555555554cp-5,
                                   0x1.111111110f646p-7,
                                   0x1.6c16c16c1b304p-10,
                                   0x1.a01a01b00c23ep-13,
                                   0x1.a01a018b5446dp-16,
                                   0x1.71ddf7f40dfb6p-19,
                                   0x1.27e5194e47b0fp-22,
                                   0x1.af5f649399cc2p-26,
                                   0x1.1f10a92240577p-29};
/* Error 2^-61.7. */
static const real sinh_terms[] = {0x1.5555555555559p-3, 0x1.111111110f647p-7, 0x1.a01a01b00cb8ap-13,
                                  0x1.71ddf7f0dd3f6p-19, 0x1.af5f6c12541c2p-26};
/* Error 2^-58.0. */
static const real cosh_terms[] = {0x1.000000000000cp-1, 0x1.555555554fe0bp-5, 0x1.6c16c18607652p-10,
                                  0x1.a01995b3ef21ap-16, 0x1.28b102d22f75dp-22};
/* Error 2^-59.5. */
static const real atanh_terms[] = {0x1.5555555555592p-2, 0x1.999999997ffafp-3, 0x1.24924941d4f24p-3,
                                   0x1.c71c522043182p-4, 0x1.74663a3f0a2d2p-4, 0x1.39a231a0189dp-4,
                                   0x1.2f00c57b5a627p-4};
/* Error 2^-71.5. */
static const real pow_terms[] = {0x1.2776c50ef9bfcp-1, 0x1.a61762a7aedcbp-2, 0x1.484b13d6ae874p-2,
                                 0x1.0c9a853a0ff26p-2, 0x1.c68ee9e132abbp-3, 0x1.8a09a3e335f5ep-3,
                                 0x1.58fe624a4dafcp-3, 0x1.61e3c2b3c5d76p-3};
/* Error 2^-57.8. */
static const real sin_terms[] = {-0x1.5555555555548p-3,  0x1.111111110f746p-7,
                                 -0x1.a01a019bed7f5p-13, 0x1.71de3559f9833p-19,
                                 -0x1.ae5e4fe3ac4b2p-26, 0x1.5d8cbeef93359p-33};
/* Error 2^-63.1. */
static const real cos_terms[] = {-0x1p-1,
                                 0x1.555555555554ap-5,
                                 -0x1.6c16c16c14e31p-10,
                                 0x1.a01a019c6518fp-16,
                                 -0x1.27e4f7d5deb85p-22,
                                 0x1.1ee9ca55b143dp-29,
                                 -0x1.8f9e025b9eadap-37};
/* Error 2^-55.8. */
static const real tan_terms[] = {
    0x1.55555555554eep-2,   0x1.111111111857cp-3,  0x1.ba1ba1b4547cap-5,   0x1.664f49abe8829p-6,
    0x1.226e1203bdc3ap-7,   0x1.d6d93f3990ac4p-9,  0x1.7d5ad32a12166p-10,  0x1.37ff1bc9a4853p-11,
    0x1.d2396d0f563a2p-13,  0x1.1e9f75cffe918p-13, -0x1.be691448bc74cp-16, 0x1.781b60886ae7ap-14,
    -0x1.798265d3d1f43p-15, 0x1.5e91aa9150509p-16};
/* Error 2^-55.8. */
static const real asin_terms[] = {
    0x1.555555555539p-3,  0x1.333333336dd2fp-4, 0x1.6db6db43244d1p-5,  0x1.f1c72bf78b4b6p-6,
    0x1.6e89fafb7c50ep-6, 0x1.1c6b768fc2871p-6, 0x1.c7064789d941fp-7,  0x1.8e8a0ec5a5be6p-7,
    0x1.adbfea8f991b1p-8, 0x1.3ea01db62b48p-6,  -0x1.07bdaad7a9245p-6, 0x1.04b76b4c49da5p-5};
/* Error 2^-54.7. */
static const real atan_terms[] = {
    -0x1.5555555555526p-2, 0x1.9999999995378p-3,  -0x1.2492492373305p-3,  0x1.c71c717c7818bp-4,
    -0x1.745d116d40d57p-4, 0x1.3b136371cc104p-4,  -0x1.110e364f28d9ep-4,  0x1.e1ba5e1554b51p-5,
    -0x1.ae589f2f2b018p-5, 0x1.82c6c1aae3808p-5,  -0x1.596eb8b5de11cp-5,  0x1.2bc0cec3181dbp-5,
    -0x1.e89c0199a7c83p-6, 0x1.668bedf3c88fep-6,  -0x1.c45bcaff58b9bp-7,  0x1.d32a27b4170ecp-8,
    -0x1.7582c36d34d5fp-9, 0x1.ad4b213c472e8p-11, -0x1.3965ec775c4aep-13, 0x1.b294eefd12e5fp-17};
/* Error 2^-54.8. */
static const real erf_terms[] = {
    0x1.06eba8214db68p-3,  -0x1.812746b0379b1p-2,  0x1.ce2f21a04086cp-4,  -0x1.b82ce311ec7c9p-6,
    0x1.565bccf7b136fp-8,  -0x1.c02db00d800b8p-11, 0x1.f9a2b6b169adap-14, -0x1.f4ca16d65ab36p-17,
    0x1.b97dea34f1eddp-20, -0x1.5bfc62cd07c8ap-23, 0x1.d6d5fed5b261dp-27, -0x1.aaedb68c7c442p-31};
/* Error 2^-54.6. */
static const real erf_tail_terms[] = {
    -0x1.558eada6637f3p+1,  -0x1.e75328fe78bacp+1, -0x1.37627e9b61a1cp+0,  -0x1.eb31367a7e439p-5,
    0x1.da576217855eep-7,   -0x1.7603a72086cddp-9, 0x1.66fb3277da243p-12,  0x1.3ecd9e3a85dbfp-15,
    -0x1.4a41610782488p-15, 0x1.da3fd1f65ac46p-17, -0x1.b573f9ad6b5f8p-19, 0x1.cf7de056fe167p-22,
    0x1.5a463968d81ap-27,   -0x1.5073ec7d9a41p-26, 0x1.3806b8768b6efp-28,  -0x1.1adae0fbe9834p-31,
    0x1.b1dc437322095p-36};
/* Error 2^-54.6. */
static const real erfc_terms[] = {
    0x1.03148b5f9261dp-2,  -0x1.15c084bb9e8ddp-2, -0x1.85a15c58aa57ap-3, 0x1.098366a5b3d5p+0,
    -0x1.e88b803a4a828p+0, 0x1.17ca287817f29p+1,  -0x1.8574c40b40dd7p+0, 0x1.4b884dfa71527p-2,
    0x1.ef1bdcd696ee6p-2,  -0x1.98db47704530cp-2, -0x1.b9124051152d9p-4, 0x1.0659738c80557p-2,
    0x1.4c15a62d9dd95p-6,  -0x1.5127a15717278p-3, -0x1.86e49a12b9368p-7, 0x1.d0c1c49f6f362p-4,
    0x1.772c611f3570dp-6,  -0x1.43f3d4045ba46p-4, -0x1.1988b7994f86fp-5, 0x1.85cacaa869044p-5,
    0x1.1859f66d9532ap-5,  -0x1.18c3d5e662477p-6, -0x1.1791e20f9c2ccp-6};
static const real HALF_LOG_TWO_PI = 0x1.d67f1c864beb5p-1;
/* Error 2^-58.6. */
static const real stirling_terms[] = {0x1.5555555555545p-4,  -0x1.6c16c16b2c907p-9,
                                      0x1.a019fa2fae0a1p-11, -0x1.380d03da8d80fp-11,
                                      0x1.b68be17969ed6p-11, -0x1.ac33af17ec61p-10};
/* 1 / gamma(1 + t). */
static const struct pair inverse_gamma_terms[] = {{0x1p+0, 0x0p+0},
                                                  {0x1.2788cfc6fb619p-1, -0x1.6cb90702c2767p-58},
                                                  {-0x1.4fcf4026afa2ep-1, 0x1.8a3db7a917529p-56},
                                                  {-0x1.5815e8fa27048p-5, 0x1.b85eb155c1eb9p-60},
                                                  {0x1.5512320b43fbep-3, 0x1.77e9bf84a4701p-57},
                                                  {-0x1.59af103c34092p-5, -0x1.ef914a293b3dcp-59},
                                                  {-0x1.3b4af28483e21p-7, -0x1.38d88aab51d5cp-61},
                                                  {0x1.d919c527f60b2p-8, -0x1.a1f251a76ee5dp-62},
                                                  {-0x1.317112ce3a2a8p-10, 0x1.04e93e799014dp-64},
                                                  {-0x1.c364fe6f15644p-13, -0x1.b784b3493261fp-70},
                                                  {0x1.0c8a78cd9f9d3p-13, 0x1.fb7684cbe29eap-68},
                                                  {-0x1.51ce8af47e694p-16, -0x1.df99d4e26e273p-73},
                                                  {-0x1.4fad41fc35e99p-20, -0x1.cfa8fbf637c5cp-74},
                                                  {0x1.302509db90731p-20, 0x1.26eac0b9cb8b3p-74},
                                                  {-0x1.b99866666ba47p-23, 0x1.1d4e292e6631dp-82},
                                                  {0x1.a44b7d0b9e32ep-28, -0x1.d62a70b0b4c85p-82},
                                                  {0x1.57bc3f72b7ae8p-28, 0x1.7ba3e61171b17p-83},
                                                  {-0x1.44b4e9ed56076p-30, 0x1.54b40742d547p-85},
                                                  {0x1.cae7c85021478p-34, 0x1.57d6af7e6e288p-92},
                                                  {0x1.11f89ef02192cp-37, -0x1.dfeab495d18c8p-96},
                                                  {-0x1.0435c9abba1b3p-38, 0x1.e4b15e91491aep-93},
                                                  {0x1.1aea2600ca792p-41, 0x1.87a36d8feeed4p-95},
                                                  {-0x1.54633c256d3f8p-46, 0x1.87c2a503146c2p-100}};
static const struct lgamma_zero {
    real hi, lo, slope, curve;
} lgamma_zeros[] = {
    {0x1p+0, 0x0p+0, -0x1.2788cfc6fb619p-1, 0x1.a51a6625307d3p-1},
    {0x1p+1, 0x0p+0, 0x1.b0ee6072093cep-2, 0x1.4a34cc4a60fa6p-2},
    {-0x1.3a7fc9600f86cp+1, -0x1.55f64f98af8dp-55, 0x1.83fe966af535fp+0, 0x1.36eebb002f55dp+2},
    {-0x1.5fb410a1bd901p+1, 0x1.a19a96d2e6f85p-54, -0x1.ea12da904b18cp+0, 0x1.3267f3c265a52p+3},
    {-0x1.9260dbc9e59afp+1, -0x1.f717cd335a7b3p-53, 0x1.f20a65f2fac55p+2, 0x1.9d4d2977150efp+4},
    {-0x1.fa471547c2fe5p+1, -0x1.70d4561291237p-56, -0x1.4b99d966c5647p+4, 0x1.f76deae0436bep+7},
    {-0x1.0284e78599581p+2, 0x1.e78c1e9e43cfep-53, 0x1.aca5cf4921642p+4, 0x1.44415cd813f8ep+8},
    {-0x1.3f7577a6eeafdp+2, 0x1.5de5eab7f12cfp-53, -0x1.d224a3ef9e41fp+6, 0x1.b533c678a3956p+12},
    {-0x1.4086a57f0b6d9p+2, -0x1.95262b72ca9cap-55, 0x1.ed72e0829ae02p+6, 0x1.cecc32ec22f9bp+12},
    {-0x1.7fe92f591f40dp+2, -0x1.7dd4ed62cbd32p-52, -0x1.661f6a43a5e12p+9, 0x1.f79dcb794f26fp+17},
    {-0x1.8016b25897c8dp+2, 0x1.27e0f49a4ba72p-54, 0x1.69de49e3af2aap+9, 0x1.fce23484cfd1p+17},
    {-0x1.bffcbf76b86fp+2, 0x1.853b29347b806p-57, -0x1.3abf7a5cea91bp+12, 0x1.8349a2550422dp+23},
    {-0x1.c0033fdedfe1fp+2, 0x1.20bb7d2324678p-52, 0x1.3b407aa387bd1p+12, 0x1.83e85daafbad6p+23},
    {-0x1.ffff97f8159cfp+2, -0x1.e54f415a91586p-55, -0x1.3af76fe4c2fabp+15, 0x1.838e76caaf123p+29},
    {-0x1.000034028b3f9p+3, -0x1.f60cb3cec1cedp-52, 0x1.3b088fed67718p+15, 0x1.83a3893550edcp+29},
    {-0x1.1ffffa3884bdp+3, -0x1.ff90c9d2ae925p-53, -0x1.625edfc63db2fp+18, 0x1.ea8c150480a7ap+35},
    {-0x1.200005c7768fbp+3, -0x1.b5b610ffb70d4p-54, 0x1.626120391944p+18, 0x1.ea8f32fb7f586p+35}};
static const uint64_t two_over_pi_words[] = {0x0,
                                             0xa2f9836e4e441529,
                                             0xfc2757d1f534ddc0,
                                             0xdb6295993c439041,
                                             0xfe5163abdebbc561,
                                             0xb7246e3a424dd2e0,
                                             0x6492eea09d1921c,
                                             0xfe1deb1cb129a73e,
                                             0xe88235f52ebb4484,
                                             0xe99c7026b45f7e41,
                                             0x3991d639835339f4,
                                             0x9c845f8bbdf9283b,
                                             0x1ff897ffde05980f,
                                             0xef2f118b5a0a6d1f,
                                             0x6d367ecf27cb09b7,
                                             0x4f463f669e5fea2d,
                                             0x7527bac7ebe5f17b,
                                             0x3d0739f78a5292ea,
                                             0x6bfb5fb11f8d5d08,
                                             0x56033046fc7b6bab};

#endif

#endif
