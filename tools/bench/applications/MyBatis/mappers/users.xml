<!DOCTYPE mapper PUBLIC "-//mybatis.org//DTD Mapper 3.0//EN" "https://mybatis.org/dtd/mybatis-3-mapper.dtd">
<mapper namespace="app.Main$Users">
  <select id="all" resultType="app.Main$User">select * from users</select>
</mapper>
